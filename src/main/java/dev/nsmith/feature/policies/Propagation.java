package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.ObjectChange.Action;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Compares the replicas that one root should have with those that exist. Not thread-safe. */
final class Propagation {
    private record Source(Placing placing, Blueprint blueprint) {}

    private final Ref ref;
    private final Hub hub;
    private final boolean faulty;
    /** Null if no replica is wanted, whatever the bindings say. */
    private final @Nullable Source source;

    /** The root need not exist. */
    Propagation(Ref ref, Hub hub) {
        this.ref = ref;
        this.hub = hub;
        Root root = hub.policy(ref) instanceof Root found && !found.disabled() ? found : null;
        this.faulty = root != null && root.fault().isPresent();
        this.source = root == null || faulty ? null : new Source(Placing.of(root, hub), new Blueprint(root, hub));
    }

    /** The replicas that are not as they should be. */
    SortedMap<Ref, Action> changes() {
        Set<String> clusters = new HashSet<>(
                source == null ? Set.of() : source.placing.targets().keySet());
        hub.replicasOf(ref).forEach(replica -> clusters.add(replica.ref().namespace()));
        SortedMap<Ref, Action> changes = new TreeMap<>();
        for (String cluster : clusters) {
            Ref slot = ref.replicaIn(cluster);
            action(cluster, hub.policy(slot)).ifPresent(action -> changes.put(slot, action));
        }
        return changes;
    }

    /** @param existing whatever has the replica's name in the cluster's namespace */
    Optional<Action> action(String cluster, @Nullable Policy existing) {
        if (faulty || existing instanceof Root || hub.namespace(cluster) != Hub.NamespaceState.OPEN) {
            return Optional.empty();
        }
        Optional<String> override = overrideFor(cluster);
        if (!(existing instanceof Replica replica)) {
            return override.map(unused -> Action.CREATE);
        }
        if (override.isEmpty()) {
            return mayDelete(replica) ? Optional.of(Action.DELETE) : Optional.empty();
        }
        return blueprint().matches(replica, override.get()) ? Optional.empty() : Optional.of(Action.UPDATE);
    }

    /** How long to put off a write that would take away what a placement may be about to give the cluster again. */
    Duration delay(String cluster, @Nullable Policy existing) {
        if (source == null || !(existing instanceof Replica replica)) {
            return Duration.ZERO;
        }
        boolean unselected = overrideFor(cluster).isEmpty();
        return source.placing.routes().stream()
                .filter(route -> !route.reaches(cluster) && !route.excluded().contains(cluster))
                .filter(route -> unselected
                        ? !route.binding().restricted()
                        : !route.binding().override().isEmpty()
                                && blueprint().matches(replica, route.binding().override()))
                .map(route -> hub.unsettledFor(route.binding().placement()))
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** What the cluster's replica should say; empty if there should be none. */
    Optional<Fingerprint> wanted(String cluster) {
        return overrideFor(cluster).map(override -> blueprint().fingerprint(override));
    }

    /** What to store for {@code CREATE}. */
    ObjectNode replica(String cluster) {
        return blueprint().replica(cluster, overrideFor(cluster).orElseThrow());
    }

    /** What to store for {@code UPDATE}. */
    ObjectNode repaired(ObjectNode stored) {
        return blueprint()
                .repaired(stored, overrideFor(Ref.of(stored).namespace()).orElseThrow());
    }

    /** Outside a cluster's namespace, a replica that we did not create may come from a hub that manages this one. */
    private boolean mayDelete(Replica replica) {
        return replica.labelledForRoot()
                && !replica.terminating()
                && (replica.createdByUs() || hub.isManagedCluster(replica.ref().namespace()));
    }

    /** Absent if the cluster gets no replica. */
    private Optional<String> overrideFor(String cluster) {
        return source == null
                ? Optional.empty()
                : source.placing.target(cluster).map(Placing.Target::override);
    }

    private Blueprint blueprint() {
        return Objects.requireNonNull(source).blueprint;
    }
}
