package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The only code that changes a share. Any replica may run it, and may be frozen or killed at any point.
 *
 * <p>Lowering a share is always safe, since the counter's version vouches for its use. A raise is first noted in each TreeQuota
 * over it, by compare-and-swap. The next writer plans only once its watch shows that this raise has been stored, or never can be.
 */
final class ShareWriter {
    static final String LAST_RAISE = "lastRaise";

    /** Changed only to give a counter a new version. */
    private static final String TOUCHED = "nsmith.dev/touched";

    /** For another replica to finish a raise that it has noted. */
    private static final Duration PATIENCE = Duration.ofMillis(150);

    private final Holdings holdings;

    /** By the highest TreeQuota, so that one replica's writers do not undo each other's tries. */
    private final List<ReentrantLock> turns =
            Stream.generate(() -> new ReentrantLock(true)).limit(1024).toList();

    ShareWriter(Holdings holdings) {
        this.holdings = holdings;
    }

    /**
     * Carries out what the planner decides for one namespace, from a view in which every earlier raise shows. Throws an
     * {@link ApiException} if it loses a race or runs out of time.
     */
    void move(
            Cluster cluster,
            String name,
            Instant deadline,
            BooleanSupplier stillNeeded,
            BiConsumer<Transfer, Holding> planner) {
        List<TreeQuota> cached = holdings.quotasOver(name);
        if (cached.isEmpty()) {
            return;
        }
        ReentrantLock turn = turns.get(
                Math.floorMod(cached.get(cached.size() - 1).namespace().hashCode(), turns.size()));
        try {
            if (!turn.tryLock(left(deadline).toNanos(), TimeUnit.NANOSECONDS)) {
                throw noTime();
            }
            try {
                if (stillNeeded.getAsBoolean()) {
                    new Move(holdings, cluster, deadline).run(name, cached, planner);
                }
            } finally {
                turn.unlock();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw noTime();
        }
    }

    /** For shares that give a namespace no more than it holds already. */
    static Counter store(Cluster cluster, Counter planned) {
        String version = String.valueOf(planned.version());
        return annotate(cluster, planned.namespace(), version, Counter.SHARE.name(), Counter.format(planned.share()));
    }

    private static Counter annotate(Cluster cluster, String namespace, String version, String key, String value) {
        ObjectNode patch = Json.object();
        ObjectNode metadata = patch.putObject("metadata").put("resourceVersion", version);
        metadata.putObject("annotations").put(key, value);
        // This ends the tracking of its fields' managers, which the API server would redo, and show to each policy, at
        // every charge.
        metadata.putArray("managedFields").addObject();
        return Counter.from(cluster.patch(Resource.QUOTAS, namespace, Counter.ID.name(), patch));
    }

    private static Duration left(Instant deadline) {
        Duration left = Duration.between(Instant.now(), deadline);
        if (left.toMillis() <= 0) {
            throw noTime();
        }
        return left;
    }

    private static ApiException noTime() {
        return new ApiException(503, "there was no time left to move a share");
    }

    private record Move(Holdings holdings, Cluster cluster, Instant deadline) {
        void run(String name, List<TreeQuota> cached, BiConsumer<Transfer, Holding> planner)
                throws InterruptedException {
            List<TreeQuota> quotas = cached.stream()
                    .flatMap(quota -> api().get(TreeQuota.RESOURCE, quota.namespace(), quota.name()).stream())
                    .map(TreeQuota::from)
                    .toList();
            for (JsonNode raise : quotas.stream()
                    .map(quota -> quota.status().path(LAST_RAISE))
                    .filter(JsonNode::isObject)
                    .distinct()
                    .toList()) {
                settle(raise.path("namespace").asText(), raise.path("version").asLong(), name);
            }
            Holding taker;
            Transfer transfer;
            Subscription lowering;
            synchronized (holdings) {
                if (!holdings.isSynced()) {
                    throw new ApiException(503, "the shares are not known just now");
                }
                taker = holdings.of(name);
                transfer = new Transfer(holdings.budgetsOf(quotas));
                planner.accept(transfer, taker);
                lowering = holdings.lowering(transfer.lowered.values());
            }
            try (lowering) {
                for (Counter donor : transfer.lowered.values()) {
                    await(store(api(), donor));
                }
            }
            Counter counter = taker.counter();
            if (counter != null && !transfer.raised.isEmpty()) {
                // The highest first, so that of two writers one gets them all.
                for (int i = quotas.size() - 1; i >= 0; i--) {
                    note(quotas.get(i), counter);
                }
                // The API server's own cache is about as far behind as ours, and a charge to the old version would
                // conflict.
                await(store(api(), counter.with(transfer.raised)));
            }
        }

        /** A raise applies to one version of a counter, so any later version ends the matter. */
        private void settle(String raised, long version, String own) throws InterruptedException {
            if (holdings.await(raised, version + 1, holdings.of(raised).counter() == null ? Duration.ZERO : PATIENCE)) {
                return;
            }
            try {
                touch(raised, String.valueOf(version));
            } catch (ApiException e) {
                if (!e.isStale() && !e.isNotFound()) {
                    throw e;
                }
            }
            // That counter may be gone. Once the watch shows this write, it has shown all before it.
            await(touch(own, ""));
        }

        private Counter touch(String namespace, String version) {
            return annotate(
                    api(), namespace, version, TOUCHED, UUID.randomUUID().toString());
        }

        private void note(TreeQuota quota, Counter counter) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").put("resourceVersion", quota.version());
            patch.putObject("status")
                    .putObject(LAST_RAISE)
                    .put("namespace", counter.namespace())
                    .put("version", counter.version());
            api().patchStatus(TreeQuota.RESOURCE, quota.namespace(), quota.name(), patch);
        }

        private void await(Counter stored) throws InterruptedException {
            if (!holdings.await(stored.namespace(), stored.version(), left(deadline))) {
                throw noTime();
            }
        }

        private Cluster api() {
            return cluster.withTimeout(left(deadline));
        }
    }
}
