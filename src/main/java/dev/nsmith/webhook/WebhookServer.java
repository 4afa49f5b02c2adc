package dev.nsmith.webhook;

import dev.nsmith.certs.ServingCertificate;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.util.Subscription;
import io.javalin.Javalin;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code /mutate} and {@code /validate} over HTTPS. */
public final class WebhookServer implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(WebhookServer.class);
    private static final int THREADS = 64;

    private final Bodies bodies = new Bodies(THREADS / 2);
    private final SslContextFactory.Server tls = new SslContextFactory.Server();
    private final Metrics metrics;
    private final Javalin server;
    private volatile boolean draining;

    public WebhookServer(
            InetSocketAddress address,
            ServingCertificate certificate,
            @Nullable KeyStore clientCa,
            Mutator mutator,
            @Nullable RuleValidator validator,
            Metrics metrics) {
        this.metrics = metrics;
        tls.setKeyStore(certificate.keyStore());
        tls.setKeyStorePassword(ServingCertificate.PASSWORD);
        if (clientCa != null) {
            tls.setTrustStore(clientCa);
            tls.setNeedClientAuth(true);
        }
        this.server = Servers.start(
                "--port",
                address,
                THREADS,
                http -> {
                    // The API server may call by address, which no SNI check passes.
                    http.addCustomizer(new SecureRequestCustomizer(false));
                    http.setIdleTimeout(Duration.ofSeconds(5).toMillis());
                    return List.of(new SslConnectionFactory(tls, "http/1.1"), new HttpConnectionFactory(http));
                },
                config -> {
                    config.jetty.modifyServer(jetty -> {
                        jetty.setStopTimeout(Duration.ofSeconds(5).toMillis());
                        jetty.setHandler(new GracefulHandler(Bodies.gatherer()));
                    });
                    config.routes.post("/mutate", context -> serve(context, mutator::answer));
                    if (validator != null) {
                        config.routes.post("/validate", context -> serve(context, validator::answer));
                    }
                });
    }

    /** Tells of a taken port at once, though serving starts only when the caches are filled. */
    public static void requireFree(InetSocketAddress address) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(address.getHostString(), address.getPort()));
        } catch (IOException e) {
            throw Servers.cannotListen("--port", address, e);
        }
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
        draining = true;
    }

    @Override
    public void close() {
        server.stop();
    }

    int port() {
        return server.port();
    }

    private void serve(Context context, Bodies.Endpoint endpoint) throws IOException, InterruptedException {
        long start = System.nanoTime();
        String result = "error";
        if (draining) {
            context.header("Connection", "close");
        }
        try {
            AdmissionResponse reply = bodies.answer(context.req(), endpoint);
            byte[] body = reply.toBytes();
            context.contentType("application/json").res().setContentLength(body.length);
            context.res().getOutputStream().write(body);
            result = reply.result();
        } catch (BadReview e) {
            context.status(e.status()).result(e.getMessage() + "\n");
            result = "malformed";
        } catch (RuntimeException e) {
            // No verdict: the registration's failure policy knows whether this request may pass without one.
            LOG.error("cannot answer a review", e);
            metrics.failed("admission");
            context.status(500);
        } finally {
            metrics.admitted(result, System.nanoTime() - start);
        }
    }
}
