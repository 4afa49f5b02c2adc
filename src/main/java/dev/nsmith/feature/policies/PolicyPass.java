package dev.nsmith.feature.policies;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.plugin.Sweep;
import dev.nsmith.kube.Batch;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Threads;
import dev.nsmith.kube.Watch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass over every Policy, for {@code plan} and {@code backfill}. It decides and writes as {@link PolicyController} does. */
final class PolicyPass implements Sweep {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyPass.class);

    private static final int STATUS_WRITERS = 4;

    private final Metrics metrics;
    private final HubCache hub;
    private final PolicyStatusWriter status;
    private final ReplicaWriter writer;
    private final SortedMap<Ref, ObjectChange> changes = new TreeMap<>();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final List<Ref> judged = new ArrayList<>();

    PolicyPass(Cluster cluster, Metrics metrics, Watch<CachedNamespace> namespaces, Settings settings) {
        this.metrics = metrics;
        this.hub = new HubCache(cluster, namespaces, settings);
        this.status = new PolicyStatusWriter(cluster, metrics, hub);
        this.writer = new ReplicaWriter(cluster, hub, status);
        namespaces.awaitFirstAttempt();
        hub.watches().forEach(Watch::awaitFirstAttempt);
        survey();
    }

    @Override
    public List<ObjectChange> changes() {
        return List.copyOf(changes.values());
    }

    @Override
    public List<Problem> problems() {
        return List.copyOf(problems);
    }

    @Override
    public void apply(ObjectChange change) {
        Ref slot = new Ref(change.namespace(), change.name());
        Duration delay = new Propagation(slot.root().orElseThrow(), hub).delay(slot.namespace(), hub.policy(slot));
        // A longer wait fails the write instead, with the reason.
        if (delay.compareTo(Placement.BETWEEN_WRITES) <= 0) {
            Threads.sleep(delay);
        }
        writer.sync(slot);
    }

    /** Writes the roots' statuses, and waits for the Events. */
    @Override
    public void finish() {
        try {
            hub.bindings.store().all().forEach(status::refresh);
            Batch.run(judged, STATUS_WRITERS, metrics, status::refresh)
                    .forEach((root, why) -> LOG.warn("policy {}: cannot write its status: {}", root, why));
            status.flush();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        status.close();
        hub.close();
    }

    private void survey() {
        hub.watches().stream()
                .filter(watch -> !watch.status().isKnown())
                .forEach(watch -> note(hub.unreadable(watch).getMessage()));
        hub.allRoots().forEach(this::judge);
        hub.bindings.store().all().stream()
                .sorted(Comparator.comparing(Binding::ref))
                .forEach(binding -> binding.problem()
                        .ifPresent(message -> note(PolicyStatusWriter.subject(binding) + ": " + message)));
    }

    private void judge(Ref root) {
        try {
            new Propagation(root, hub)
                    .changes()
                    .forEach((slot, action) -> changes.put(
                            slot,
                            new ObjectChange(action, Ocm.POLICY, slot.namespace(), slot.name(), "policy " + root)));
            Policy policy = hub.policy(root);
            if (policy != null) {
                Diagnosis.of(policy, hub).forEach(message -> note(PolicyStatusWriter.subject(policy) + ": " + message));
                judged.add(root);
            }
        } catch (KindUnavailableException e) {
            note(e.getMessage());
        }
    }

    private void note(String message) {
        problems.add(Problem.of(Reason.POLICY_PROPAGATION, message));
    }
}
