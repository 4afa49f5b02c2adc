package dev.nsmith.webhook;

import dev.nsmith.certs.ServingCertificate;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.tls.Pem;
import dev.nsmith.util.Subscription;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Map;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /mutate} and {@code /validate} over HTTPS. */
public final class WebhookServer implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookServer.class);
    private final SslContextFactory.Server tls = new SslContextFactory.Server();
    private final Metrics metrics;
    private final HttpServer server;
    private final ReviewHandler handler;
    private final ServerConnector connector;

    public WebhookServer(
            HttpServer server,
            InetSocketAddress address,
            ServingCertificate certificate,
            @Nullable KeyStore clientCa,
            Mutator mutator,
            @Nullable RuleValidator validator,
            Metrics metrics) {
        this.server = server;
        this.metrics = metrics;
        tls.setKeyStore(certificate.keyStore());
        tls.setKeyStorePassword(Pem.PASSWORD);
        if (clientCa != null) {
            tls.setTrustStore(clientCa);
            tls.setNeedClientAuth(true);
        }
        handler = new ReviewHandler(
                validator == null ? Map.of("/mutate", mutator) : Map.of("/mutate", mutator, "/validate", validator),
                metrics);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setSendDateHeader(false);
        http.setIdleTimeout(Duration.ofSeconds(5).toMillis());
        // The API server may call by address, which no SNI check passes.
        http.addCustomizer(new SecureRequestCustomizer(false));
        connector = server.listen(
                address, handler, new SslConnectionFactory(tls, "http/1.1"), new HttpConnectionFactory(http));
    }

    /** New connections get this certificate; open ones go on. */
    public void use(ServingCertificate certificate) {
        try {
            tls.reload(factory -> factory.setKeyStore(certificate.keyStore()));
        } catch (Exception e) {
            metrics.failed("certificates");
            LOG.error("cannot switch to the new certificate", e);
        }
    }

    /** Goes on serving, but closes each connection after its answer: the API server would keep using it otherwise. */
    public void drain() {
        handler.drain();
    }

    @Override
    public void close() {
        server.stop(connector);
        handler.close();
    }

    int port() {
        return connector.getLocalPort();
    }
}
