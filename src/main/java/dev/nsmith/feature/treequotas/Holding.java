package dev.nsmith.feature.treequotas;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one namespace has of a budget.
 *
 * @param counter null if it has none, or is terminating, so that it can get nothing more
 * @param inFlight what this replica has admitted, and Kubernetes has not counted yet
 */
record Holding(
        String namespace,
        boolean terminating,
        @Nullable Counter counter,
        Map<String, BigDecimal> used,
        Map<String, BigDecimal> inFlight) {
    BigDecimal used(String resource) {
        return used.getOrDefault(resource, BigDecimal.ZERO);
    }

    BigDecimal taken(String resource) {
        return used(resource).add(inFlight.getOrDefault(resource, BigDecimal.ZERO));
    }

    boolean hasShare(String resource) {
        return counter != null && counter.share().containsKey(resource);
    }

    /** What is left of its share. */
    BigDecimal room(String resource) {
        return counter == null ? BigDecimal.ZERO : roomIn(counter, resource);
    }

    /** What would be left if that were its counter. */
    BigDecimal roomIn(Counter planned, String resource) {
        return planned.share(resource).subtract(taken(resource)).max(BigDecimal.ZERO);
    }

    /** A counter does not limit a resource of which it has no share. */
    boolean fitsIn(@Nullable Counter planned, Map<String, BigDecimal> charge) {
        return planned == null
                || charge.entrySet().stream()
                        .allMatch(part -> !planned.share().containsKey(part.getKey())
                                || roomIn(planned, part.getKey()).compareTo(part.getValue()) >= 0);
    }

    /** The most that it can come to use without asking. */
    BigDecimal held(String resource) {
        return taken(resource).add(room(resource));
    }
}
