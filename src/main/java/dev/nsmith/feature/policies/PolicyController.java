package dev.nsmith.feature.policies;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.engine.Contention;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Subscription;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps replicas and root statuses current. A change queues the roots that it can affect, and a root queues a request
 * for each replica that differs from what it should be. Each step looks at the present state, not at the event.
 */
final class PolicyController implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyController.class);
    private static final int WRITERS = 4;
    /** Objects that are applied together arrive on separate watches; this lets them be judged together. */
    private static final Duration SETTLE = Duration.ofMillis(100);
    /** All that the clusters report in this time makes one write to the root. */
    private static final Duration STATUS_BATCH = Duration.ofSeconds(1);

    private final HubCache hub;
    private final PolicyStatusWriter status;
    private final ReplicaWriter writer;
    private final Contention contention;

    private final WorkQueue<Ref> roots;
    private final WorkQueue<Ref> requests;
    private final WorkQueue<Ref> statuses;
    private final PolicyTriggers triggers;

    /** Returns at once. The namespace watch stays the engine's. */
    PolicyController(Engine engine, Cluster cluster) {
        Metrics metrics = engine.metrics();
        this.hub = new HubCache(
                cluster, engine.caches().namespaceWatch(), engine.caches().settings());
        this.status = new PolicyStatusWriter(cluster, metrics, hub);
        this.writer = new ReplicaWriter(cluster, hub, status);
        this.contention = new Contention(Clock.systemUTC(), metrics);
        this.roots = WorkQueue.of("policy-roots", 1, metrics, whenReadable(this::fanOut));
        this.requests = WorkQueue.of("policy-replicas", WRITERS, metrics, whenReadable(this::answer));
        this.statuses = WorkQueue.of("policy-status", 1, metrics, whenReadable(status::refresh));
        this.triggers = new PolicyTriggers(hub, status, this);
    }

    /** To compare all of this root's replicas with what it wants, and refresh its status. */
    void queueRoot(Ref root) {
        writer.deletionCheck.changed(root);
        roots.addAfter(root, SETTLE);
        queueStatus(root);
    }

    void queueReplica(Ref slot) {
        requests.addAfter(slot, SETTLE);
    }

    /** To refresh only this Policy's status and warnings. */
    void queueStatus(Ref policy) {
        statuses.addAfter(policy, STATUS_BATCH);
    }

    @Override
    public void close() {
        List.of(triggers, roots, requests, statuses, status, hub).forEach(Subscription::close);
    }

    private void fanOut(Ref root) {
        new Propagation(root, hub).changes().keySet().forEach(requests::add);
    }

    private void answer(Ref slot) {
        Propagation propagation = new Propagation(slot.root().orElseThrow(), hub);
        if (propagation.action(slot.namespace(), hub.policy(slot)).isEmpty()) {
            noteObstacle(slot, null);
            return;
        }
        Duration delay = propagation.delay(slot.namespace(), hub.policy(slot));
        if (!delay.isZero()) {
            requests.addAfter(slot, delay.plusMillis(1));
            return;
        }
        Optional<Fingerprint> wanted = propagation.wanted(slot.namespace());
        // A namespace that is made anew has had no fight yet.
        CachedNamespace home = hub.namespaces.store().get("", slot.namespace());
        String replica = slot + " " + (home == null ? "" : home.uid());
        Runnable report = () ->
                noteObstacle(slot, "something keeps undoing changes to the replica; is another propagator running?");
        if (contention.allows(replica, wanted, report, pause -> requests.addAfter(slot, pause)) && write(slot)) {
            contention.made(replica, wanted);
        }
    }

    private boolean write(Ref slot) {
        try {
            return writer.sync(slot);
        } catch (ApiException e) {
            if (!e.isTransient()) {
                noteObstacle(slot, "the write was refused: " + e.getMessage());
            }
            throw e;
        }
    }

    private void noteObstacle(Ref slot, @Nullable String why) {
        Ref root = slot.root().orElseThrow();
        if (status.noteObstacle(root, slot.namespace(), why)) {
            queueStatus(root);
        }
    }

    /** Work that is put off needs no retry of its own: every root is queued again when a watch's status changes. */
    private Consumer<Ref> whenReadable(Consumer<Ref> job) {
        return ref -> {
            try {
                if (hub.hasStarted()) {
                    job.accept(ref);
                }
            } catch (KindUnavailableException e) {
                LOG.debug("policy {}: {}", ref, e.getMessage());
            }
        };
    }
}
