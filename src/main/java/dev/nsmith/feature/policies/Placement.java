package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;

/**
 * What is kept of a Placement. Its controller rewrites the PlacementDecisions one at a time and the status last, so a
 * cluster that moves from one decision to a later one is briefly in none.
 *
 * @param grouped whether its spec divides the clusters among several decisions
 * @param selected how many clusters its status says are selected
 */
record Placement(Ref ref, boolean grouped, int selected) {
    /** The controller starts another decision past this many clusters. */
    private static final int FULL_DECISION = 100;

    /** Far longer than a running controller takes from one write to the next. */
    static final Duration BETWEEN_WRITES = Duration.ofSeconds(15);

    /** Long enough for a controller that stopped halfway to be replaced. */
    private static final Duration INTERRUPTED = Duration.ofMinutes(5);

    static Placement from(JsonNode object) {
        JsonNode strategy = object.at("/spec/decisionStrategy/groupStrategy");
        String size = strategy.path("clustersPerDecisionGroup").asText("");
        boolean grouped = !strategy.path("decisionGroups").isEmpty()
                || !List.of("", "0", "100%").contains(size);
        return new Placement(
                Ref.of(object),
                grouped,
                object.at("/status/numberOfSelectedClusters").asInt());
    }

    /** How long these decisions must stay the same before a cluster that they lack counts as unselected. */
    Duration settlingTime(List<Decisions> decisions) {
        long listed = decisions.stream()
                .flatMap(each -> each.clusters().stream())
                .distinct()
                .count();
        if (listed < selected) {
            return INTERRUPTED;
        }
        // A cluster that joins can push another out of its decision, which leaves the count as it was.
        return grouped || decisions.size() > 1 || listed >= FULL_DECISION ? BETWEEN_WRITES : Duration.ZERO;
    }
}
