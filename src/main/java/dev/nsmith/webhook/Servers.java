package dev.nsmith.webhook;

import dev.nsmith.util.Text;
import dev.nsmith.util.UserError;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** What the two Javalin servers have in common. */
final class Servers {
    private Servers() {}

    static Javalin start(
            String flag,
            InetSocketAddress address,
            int threads,
            Function<HttpConfiguration, List<ConnectionFactory>> protocols,
            Consumer<JavalinConfig> routes) {
        Javalin server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.jetty.threadPool = new QueuedThreadPool(threads, 2);
            config.jetty.addConnector((jetty, http) -> {
                ServerConnector connector =
                        new ServerConnector(jetty, 0, 1, protocols.apply(http).toArray(ConnectionFactory[]::new));
                connector.setHost(address.getHostString());
                connector.setPort(address.getPort());
                // Longer than the API server keeps an idle connection, so that it is never we who close one under a
                // request.
                connector.setIdleTimeout(Duration.ofMinutes(2).toMillis());
                return connector;
            });
            routes.accept(config);
        });
        try {
            return server.start();
        } catch (RuntimeException e) {
            throw cannotListen(flag, address, e);
        }
    }

    static UserError cannotListen(String flag, InetSocketAddress address, Exception cause) {
        return new UserError(
                "cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                        + Text.rootCause(cause, "unknown address") + "; change " + flag + " or --bind",
                cause);
    }
}
