package dev.nsmith.cli;

import dev.nsmith.certs.ServingCertificate;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.webhook.HttpServer;
import dev.nsmith.webhook.WarmUp;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Command;

/** Lets the packaging script train the ahead-of-time cache without a cluster. */
@Command(name = "warm-up", hidden = true, description = "Send sample reviews through the webhook, on loopback.")
final class WarmUpCommand implements Runnable {
    @Override
    public void run() {
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (HttpServer http = new HttpServer(loopback, Optional::empty, new Metrics())) {
            WarmUp.run(http, ServingCertificate.throwaway(), Duration.ofSeconds(3));
        }
    }
}
