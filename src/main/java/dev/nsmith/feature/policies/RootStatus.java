package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A root's status: where it is placed, and what the clusters report. */
final class RootStatus {
    private static final List<String> FIELDS = List.of("placement", "status", "compliant");

    private RootStatus() {}

    /** The status as a merge patch: a field with nothing to say is null. */
    static ObjectNode of(Placing placing, Hub hub) {
        SortedMap<String, Placing.Target> targets = placing.targets();
        ArrayNode placements = Json.array();
        placing.routes().stream()
                .filter(route -> !route.binding().restricted()
                        || targets.keySet().stream().anyMatch(route::reaches))
                .forEach(route -> placements.add(placementEntry(route)));

        ArrayNode clusters = Json.array();
        Set<String> reports = new HashSet<>();
        targets.forEach((cluster, target) -> {
            String report = hub.policy(placing.root().ref().replicaIn(cluster)) instanceof Replica replica
                    ? replica.compliant()
                    : "";
            reports.add(report);
            clusters.add(clusterEntry(cluster, report, target));
        });

        ObjectNode status = Json.object().put("compliant", overall(reports));
        status.set("placement", placements.isEmpty() ? null : placements);
        return status.set("status", clusters.isEmpty() ? null : clusters);
    }

    /** The same for a patch and for the status that it leaves. A status can list thousands of clusters. */
    static String digest(JsonNode status) {
        ObjectNode ours = Json.object();
        FIELDS.forEach(field -> ours.set(field, status.get(field)));
        return Json.sha256(ours);
    }

    private static @Nullable String overall(Set<String> reports) {
        if (reports.contains("NonCompliant")) {
            return "NonCompliant";
        }
        if (reports.contains("Pending")) {
            return "Pending";
        }
        return reports.equals(Set.of("Compliant")) ? "Compliant" : null;
    }

    private static ObjectNode placementEntry(Route route) {
        PlacementRef placement = route.binding().placement();
        ObjectNode placed =
                Json.object().put("placementBinding", route.binding().ref().name());
        if (route.placementExists()) {
            placed.put(
                    placement.isRule() ? "placementRule" : "placement",
                    placement.ref().name());
        }
        if (!route.set().isEmpty()) {
            placed.put("policySet", route.set());
        }
        for (String cluster : route.excluded()) {
            placed.withArrayProperty("exclusions").addObject().put("clusterName", cluster);
        }
        return placed;
    }

    private static ObjectNode clusterEntry(String cluster, String report, Placing.Target target) {
        ObjectNode reported = Json.object().put("clustername", cluster).put("clusternamespace", cluster);
        if (!report.isEmpty()) {
            reported.put("compliant", report);
        }
        for (String binding : target.remainingBindings()) {
            reported.withArrayProperty("remainingBindings").addObject().put("placementBinding", binding);
        }
        return reported;
    }
}
