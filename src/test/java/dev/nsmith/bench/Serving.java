package dev.nsmith.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Child;
import dev.nsmith.harness.Command;
import dev.nsmith.harness.Io;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A new {@code serve} that has just turned ready. The harness's own would skip the warm-up and send the first review. */
record Serving(Child process, int healthPort, double secondsToReady) implements AutoCloseable {
    static Serving start(LocalCluster cluster, String... jvmFlags) {
        return start(cluster, List.of(), jvmFlags);
    }

    static Serving start(LocalCluster cluster, List<String> flags, String... jvmFlags) {
        int healthPort = Ports.reserve();
        Command serve = cluster.nsmithAsServiceAccount("serve", "--bind=127.0.0.1", "--shutdown-delay=0s")
                .with(flags.toArray(String[]::new))
                .with("--port=" + cluster.webhookPort(), "--health-port=" + healthPort)
                .env(
                        "JAVA_OPTS",
                        String.join(" ", jvmFlags) + " " + System.getenv().getOrDefault("JAVA_OPTS", ""));
        long start = System.nanoTime();
        Child process = serve.start();
        process.waitUntil("/readyz to answer 200", () -> isReady(healthPort));
        return new Serving(process, healthPort, (System.nanoTime() - start) / 1e9);
    }

    /** The kernel's high-water mark since the process began, mapped files included. */
    double peakMebibytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM:"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .findFirst()
                .orElseThrow();
    }

    /** The leader reports on a rule once it has applied it. Listing what it wrote instead would slow the API server. */
    void awaitStatusOf(String name, Api api, int writes) throws InterruptedException {
        for (int poll = 0; poll < 300 + writes / 20 && process.isAlive(); poll++) {
            JsonNode rule = api.get(Api.RULES + "/" + name);
            if (rule.at("/status/observedGeneration").equals(rule.at("/metadata/generation"))) {
                return;
            }
            TimeUnit.MILLISECONDS.sleep(200);
        }
        throw new IllegalStateException("serve did not apply the rule. Its log ends:\n" + process.logTail());
    }

    /** As its own metrics count them. */
    double writesOf(String resource) {
        return metric("nsmith_writes_total", '"' + resource + '"');
    }

    double metric(String name, String label) {
        return Io.call(() -> get(healthPort, "/metrics"))
                .ok()
                .lines()
                .filter(line -> line.startsWith(name + "{") && line.contains(label))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    void awaitWrites(String resource, double count) throws InterruptedException {
        for (int poll = 0; writesOf(resource) < count; poll++) {
            if (poll > 1200) {
                throw new IllegalStateException(
                        "serve did not write enough " + resource + ". Its log ends:\n" + process.logTail());
            }
            TimeUnit.MILLISECONDS.sleep(100);
        }
    }

    double processorSeconds() {
        return ProcessHandle.of(process.pid())
                        .flatMap(handle -> handle.info().totalCpuDuration())
                        .orElseThrow()
                        .toMillis()
                / 1e3;
    }

    @Override
    public void close() {
        process.stop();
    }

    private static boolean isReady(int port) {
        try {
            return get(port, "/readyz").status() == 200;
        } catch (IOException notListening) {
            return false;
        }
    }

    private static Wire.Response get(int port, String path) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        try (Wire health = new Wire(socket)) {
            return health.send(Wire.request("GET", path, "", "Accept: text/plain"));
        }
    }
}
