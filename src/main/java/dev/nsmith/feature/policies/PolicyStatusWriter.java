package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.ObjectChange.Action;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Subscription;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what users read: Events and each root's status. Where nothing may be written, problems are only logged. */
final class PolicyStatusWriter implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyStatusWriter.class);
    private static final int OBSTACLES_TOLD = 5;

    private final Cluster cluster;
    private final HubCache hub;
    private final EventRecorder events;
    private final Map<Ref, Long> disabledGenerations = new ConcurrentHashMap<>();
    private final Map<Ref, SortedMap<String, String>> obstaclesByRoot = new ConcurrentHashMap<>();

    PolicyStatusWriter(Cluster cluster, Metrics metrics, HubCache hub) {
        this.cluster = cluster;
        this.hub = hub;
        this.events = new EventRecorder(cluster, metrics, Ocm.EVENT_SOURCE);
    }

    /** Brings the Policy's warnings up to date and, if it is a root, its status. */
    void refresh(Ref ref) {
        Policy policy = hub.policy(ref);
        if (policy == null) {
            return;
        }
        try {
            tell(subject(policy), Stream.concat(Diagnosis.of(policy, hub).stream(), obstaclesOf(ref)));
        } catch (KindUnavailableException e) {
            if (e.isForbidden()) {
                tell(subject(policy), Stream.of(e.getMessage()));
            }
            throw e;
        }
        if (policy instanceof Root root && mayWriteIn(ref.namespace())) {
            writeStatus(Placing.of(root, hub));
        }
    }

    void refresh(Binding binding) {
        tell(subject(binding), binding.problem().stream());
    }

    void wrote(Root root, String clusterName, Action action) {
        if (action == Action.CREATE) {
            happened(root, "propagated to cluster " + clusterName);
        } else if (action == Action.UPDATE) {
            happened(root, "updated for cluster " + clusterName);
        } else if (root.disabled()
                && !Objects.equals(disabledGenerations.put(root.ref(), root.generation()), root.generation())) {
            happened(root, "disabled");
        }
    }

    /** Notes what keeps a replica from being written, or with null that nothing does. Returns whether that is news. */
    boolean noteObstacle(Ref root, String clusterName, @Nullable String why) {
        if (why == null) {
            Map<String, String> obstacles = obstaclesByRoot.get(root);
            return obstacles != null && obstacles.remove(clusterName) != null;
        }
        return !why.equals(obstaclesByRoot
                .computeIfAbsent(root, unused -> new ConcurrentSkipListMap<>())
                .put(clusterName, why));
    }

    void forget(Policy gone) {
        events.problems(subject(gone), List.of());
        disabledGenerations.remove(gone.ref());
        obstaclesByRoot.remove(gone.ref());
    }

    void forget(Binding gone) {
        events.problems(subject(gone), List.of());
    }

    void flush() throws InterruptedException {
        events.flush();
    }

    @Override
    public void close() {
        events.close();
    }

    static EventRecorder.InvolvedObject subject(Policy policy) {
        return new EventRecorder.InvolvedObject(
                Ocm.POLICY, policy.ref().namespace(), policy.ref().name(), policy.uid());
    }

    static EventRecorder.InvolvedObject subject(Binding binding) {
        return new EventRecorder.InvolvedObject(
                Ocm.BINDING, binding.ref().namespace(), binding.ref().name(), binding.uid());
    }

    private void writeStatus(Placing placing) {
        Ref ref = placing.root().ref();
        ObjectNode status = RootStatus.of(placing, hub);
        if (Diagnosis.isStray(placing, hub)
                || RootStatus.digest(status).equals(placing.root().statusDigest())) {
            return;
        }
        ObjectNode patch = Json.object().set("status", status);
        ApiException.unlessNotFound(
                () -> cluster.patchStatus(hub.policyResource(), ref.namespace(), ref.name(), patch));
    }

    private Stream<String> obstaclesOf(Ref root) {
        return obstaclesByRoot.getOrDefault(root, Collections.emptySortedMap()).entrySet().stream()
                .limit(OBSTACLES_TOLD)
                .map(obstacle -> "cluster " + obstacle.getKey() + ": " + obstacle.getValue());
    }

    private void happened(Root root, String what) {
        if (mayWriteIn(root.ref().namespace())) {
            events.happened(
                    subject(root), Reason.POLICY_PROPAGATION.toString(), "Policy " + root.ref() + " was " + what);
        }
    }

    private void tell(EventRecorder.InvolvedObject subject, Stream<String> messages) {
        if (mayWriteIn(subject.namespace())) {
            events.problems(
                    subject,
                    messages.map(message -> Problem.of(Reason.POLICY_PROPAGATION, message))
                            .toList());
        } else {
            messages.forEach(message -> LOG.warn("{}: {}", subject, message));
        }
    }

    /** The namespace of an object that exists is missing only from a cache that lags. */
    private boolean mayWriteIn(String namespace) {
        Hub.NamespaceState state = hub.namespace(namespace);
        return state == Hub.NamespaceState.OPEN || state == Hub.NamespaceState.MISSING;
    }
}
