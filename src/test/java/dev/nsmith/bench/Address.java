package dev.nsmith.bench;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * An HTTPS server on this machine. All load goes through one of these, so none can leave it.
 *
 * @param caBundle as a registration or a kubeconfig holds it
 */
record Address(URI url, String caBundle) {
    /** Literal addresses only: a name could resolve to one host here and to another in the API server. */
    private static final String LOOPBACK = "127(\\.(0|[1-9]\\d{0,2})){3}|\\[::1]";

    Address {
        if (!"https".equals(url.getScheme())
                || url.getHost() == null
                || !url.getHost().matches(LOOPBACK)
                || url.getPort() < 0) {
            throw new IllegalArgumentException(
                    url + " is refused: give an https URL with a loopback address and a port, such as"
                            + " https://127.0.0.1:9443/mutate");
        }
    }

    String path() {
        return url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    }

    Wire connect() throws IOException {
        try {
            KeyStore authorities = KeyStore.getInstance("JKS");
            authorities.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509")
                    .generateCertificates(
                            new ByteArrayInputStream(Base64.getDecoder().decode(caBundle)))) {
                authorities.setCertificateEntry("ca-" + authorities.size(), authority);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(authorities);
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, trust.getTrustManagers(), null);
            return new Wire(tls.getSocketFactory().createSocket(url.getHost(), url.getPort()));
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot use the CA of " + url + ": " + e.getMessage(), e);
        }
    }
}
