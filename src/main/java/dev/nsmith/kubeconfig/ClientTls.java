package dev.nsmith.kubeconfig;

import dev.nsmith.tls.Pem;
import dev.nsmith.util.UserError;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import okhttp3.OkHttpClient;
import okhttp3.internal.tls.OkHostnameVerifier;

/** Makes a kubeconfig's TLS connections, to the name that it expects of the server. */
final class ClientTls extends SSLSocketFactory {
    private final SSLSocketFactory sockets;
    private final String serverName;

    private ClientTls(SSLSocketFactory sockets, String serverName) {
        this.sockets = sockets;
        this.serverName = serverName;
    }

    static void configure(OkHttpClient.Builder client, Config config, Identity identity, String host) {
        String name = Kubeconfig.isSet(config.getTlsServerName()) ? config.getTlsServerName() : host;
        X509TrustManager trust = trust(config);
        client.sslSocketFactory(
                new ClientTls(
                        SSLUtils.sslContext(keys(identity), new X509TrustManager[] {trust})
                                .getSocketFactory(),
                        name),
                trust);

        client.hostnameVerifier(
                (unused, session) -> config.isTrustCerts() || OkHostnameVerifier.INSTANCE.verify(name, session));
    }

    /** fabric8 would trust the system's authorities beside the kubeconfig's. */
    private static X509TrustManager trust(Config config) {
        String authorities = Identity.pem(config.getCaCertData(), config.getCaCertFile());
        try {
            if (authorities.isEmpty()) {
                return (X509TrustManager) SSLUtils.trustManagers(config)[0];
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(Pem.trustStore(Pem.certificates(authorities)));
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new UserError("the kubeconfig's certificate-authority: " + e.getMessage(), e);
        }
    }

    /** fabric8 takes any key in PKCS#8 for an RSA one. */
    private static KeyManager[] keys(Identity identity) {
        try {
            if (identity.certificate().isEmpty()) {
                return new KeyManager[0];
            }
            List<X509Certificate> chain = Pem.certificates(identity.certificate());
            KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            factory.init(Pem.keyStore(chain, Pem.keyOf(chain.get(0), identity.key())), Pem.PASSWORD.toCharArray());
            return factory.getKeyManagers();
        } catch (GeneralSecurityException e) {
            throw new UserError("the kubeconfig's client certificate: " + e.getMessage(), e);
        }
    }

    /** The one that OkHttp calls. The name goes out in the handshake, where a gateway may route by it. */
    @Override
    public Socket createSocket(Socket plain, String host, int port, boolean autoClose) throws IOException {
        plain.setTcpNoDelay(true);
        return sockets.createSocket(plain, serverName, port, autoClose);
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(new Socket(host, port), host, port, true);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        return createSocket(new Socket(host, port, local, localPort), host, port, true);
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host.getHostAddress(), port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
        return createSocket(host.getHostAddress(), port, local, localPort);
    }

    @Override
    public String[] getDefaultCipherSuites() {
        return sockets.getDefaultCipherSuites();
    }

    @Override
    public String[] getSupportedCipherSuites() {
        return sockets.getSupportedCipherSuites();
    }
}
