package dev.nsmith.webhook;

import dev.nsmith.metrics.Metrics;
import dev.nsmith.util.Subscription;
import io.javalin.Javalin;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.jetty.server.HttpConnectionFactory;

/** Probes and metrics, over plain HTTP. It never serves admission. */
public final class HealthServer {
    private HealthServer() {}

    /** Starts serving; {@code unready} gives the reason not to send requests here, while there is one. */
    public static Subscription start(InetSocketAddress address, Supplier<Optional<String>> unready, Metrics metrics) {
        Javalin server =
                Servers.start("--health-port", address, 8, http -> List.of(new HttpConnectionFactory(http)), config -> {
                    config.routes.get("/healthz", context -> context.result("ok\n"));
                    config.routes.get("/readyz", context -> {
                        Optional<String> reason = unready.get();
                        context.status(reason.isEmpty() ? 200 : 503).result(reason.orElse("ok") + "\n");
                    });
                    config.routes.get(
                            "/metrics",
                            context -> metrics.writeTo(
                                    context.contentType(Metrics.CONTENT_TYPE).outputStream()));
                });
        return server::stop;
    }
}
