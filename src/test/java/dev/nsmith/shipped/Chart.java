package dev.nsmith.shipped;

import dev.nsmith.harness.Api;
import dev.nsmith.harness.Command;
import dev.nsmith.harness.Io;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.stream.Stream;

/** The chart on a control plane with no nodes. */
record Chart(LocalCluster cluster) {
    static final String FOLDER = "webhook-config/chart";

    Command helm(String action, String chart, String... values) {
        return cluster.controlPlane()
                .helm(action, "nsmith", chart, "-n", "nsmith-system")
                .with(Stream.of(values).map(value -> "--set=" + value).toArray(String[]::new));
    }

    /** Does kube-proxy's job. The Service's address is on loopback, and its port needs root. */
    Relay proxyTo(int port) throws IOException {
        String address = cluster.api()
                .get(Api.NAMESPACES + "/nsmith-system/services/nsmith")
                .at("/spec/clusterIP")
                .asText();
        Relay service = new Relay(new InetSocketAddress(InetAddress.getByName(address), 443), port);
        Io.waitFor("the API server to reach the webhook", cluster::reachesWebhook);
        return service;
    }
}
