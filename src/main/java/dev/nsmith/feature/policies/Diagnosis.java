package dev.nsmith.feature.policies;

import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a Policy's owner should be told. */
final class Diagnosis {
    private static final int CLUSTERS_NAMED = 5;

    private Diagnosis() {}

    /** An unbound Policy among a cluster's replicas. Its status is the cluster's agent's to write. */
    static boolean isStray(Placing placing, Hub hub) {
        return placing.routes().isEmpty()
                && hub.isManagedCluster(placing.root().ref().namespace());
    }

    static List<String> of(Policy policy, Hub hub) {
        if (policy instanceof Root root) {
            return ofRoot(Placing.of(root, hub), hub);
        }
        return policy.ref().root().isPresent()
                ? List.of()
                : List.of("is left alone: it has the label " + Ocm.ROOT_LABEL
                        + " of a replica, but not the name of one; remove the label to make it a root");
    }

    private static List<String> ofRoot(Placing placing, Hub hub) {
        Root root = placing.root();
        if (isStray(placing, hub)) {
            return List.of("is left alone: it is in a managed cluster's namespace, but is no replica;"
                    + " move it to another namespace and bind it there");
        }
        if (root.disabled()) {
            return List.of();
        }
        Optional<String> fault = root.fault();
        if (fault.isPresent()) {
            return List.of("is not propagated: " + fault.get());
        }
        boolean hubTemplates = HubTemplates.areUsed(root);
        Map<String, List<String>> clustersByTrouble = new TreeMap<>();
        for (String cluster : placing.targets().keySet()) {
            troubleAt(root.ref().replicaIn(cluster), hubTemplates, hub)
                    .ifPresent(trouble -> clustersByTrouble
                            .computeIfAbsent(trouble, unused -> new ArrayList<>())
                            .add(cluster));
        }
        return clustersByTrouble.entrySet().stream()
                .map(each -> each.getKey().formatted(named(each.getValue())))
                .toList();
    }

    /** A message with a place for the clusters that it holds for. */
    private static Optional<String> troubleAt(Ref slot, boolean hubTemplates, Hub hub) {
        return switch (hub.namespace(slot.namespace())) {
            case MISSING -> Optional.of("has no replica for %s: there is no namespace of that name yet");
            case EXCLUDED -> Optional.of("is not propagated to %s: nsmith excludes the namespace of that name");
            case TERMINATING -> Optional.empty();
            case OPEN -> troubleWith(hub.policy(slot), hubTemplates);
        };
    }

    private static Optional<String> troubleWith(@Nullable Policy existing, boolean hubTemplates) {
        if (existing instanceof Root) {
            return Optional.of(
                    "has no replica for %s: a Policy that is no replica has its name there; delete that one");
        }
        if (!hubTemplates) {
            return Optional.empty();
        }
        return Optional.of(
                existing instanceof Replica replica && replica.resolvedElsewhere()
                        ? "uses hub templates, which nsmith does not evaluate: the templates already resolved for %s are kept,"
                                + " and follow no edit until the hub templates are replaced with plain values"
                        : "uses hub templates, which nsmith does not evaluate: they are marked as failed for %s;"
                                + " replace them with plain values");
    }

    private static String named(List<String> clusters) {
        int unnamed = clusters.size() - CLUSTERS_NAMED;
        return (clusters.size() == 1 ? "cluster " : "clusters ")
                + clusters.stream().limit(CLUSTERS_NAMED).map(Text::quote).collect(Collectors.joining(", "))
                + (unnamed > 0 ? " and " + unnamed + " more" : "");
    }
}
