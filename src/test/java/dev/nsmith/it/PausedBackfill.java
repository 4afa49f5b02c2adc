package dev.nsmith.it;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Child;
import dev.nsmith.harness.ControlPlane;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.StandInWebhook;
import java.util.concurrent.Semaphore;

/**
 * A backfill that has read the cluster and then stands still, as a slow one does. It waits at its first namespace,
 * which a webhook lets nobody change, so that {@code serve} cannot take that work from it.
 */
final class PausedBackfill implements AutoCloseable {
    private static final String GATE = "a-gate";

    private final LocalCluster cluster;
    private final StandInWebhook webhook;
    private final Semaphore turn = new Semaphore(0);
    private volatile boolean pausing;
    private Child running;

    /** Needs nsmith installed. */
    PausedBackfill(LocalCluster cluster) {
        this.cluster = cluster;
        cluster.api().createNamespace(GATE);
        webhook = StandInWebhook.validating(cluster.api(), GATE, request -> {
            if (!request.path("name").asText().equals(GATE)) {
                return StandInWebhook.allow();
            }
            if (pausing && request.at("/userInfo/username").asText().equals(ControlPlane.ADMIN)) {
                turn.acquireUninterruptibly();
            }
            return StandInWebhook.reject("closed");
        });
        cluster.api().apply(Furniture.rule(GATE, "{includeNames: [^a-gate$], labels: {a: b}}"));
    }

    void start(String... flags) {
        pausing = true;
        running = cluster.nsmith("backfill", "--concurrency=1", "-o=json")
                .with(flags)
                .start();
        running.waitUntil("the backfill's first write", turn::hasQueuedThreads);
    }

    boolean isPaused() {
        return pausing;
    }

    /** Lets it finish, and returns its report. */
    JsonNode finish() {
        pausing = false;
        turn.release();
        return running.await().json();
    }

    @Override
    public void close() {
        if (pausing) {
            finish();
        }
        webhook.close();
    }
}
