package dev.nsmith.feature.treequotas;

import static java.util.Objects.requireNonNull;

import dev.nsmith.kube.model.Quantities;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A TreeQuota, and the namespaces under it at one moment. */
record TreeBudget(TreeQuota quota, List<Holding> members) {
    BigDecimal limit(String resource) {
        return requireNonNull(quota.hard().get(resource));
    }

    BigDecimal used(String resource) {
        return sum(member -> member.used(resource));
    }

    /** What nobody uses. */
    BigDecimal free(String resource) {
        return limit(resource).subtract(sum(member -> member.taken(resource)));
    }

    /** What is in nobody's share. Negative after a move or a lowered limit. */
    BigDecimal spare(String resource) {
        return limit(resource).subtract(sum(member -> member.held(resource)));
    }

    /** Whether each counter has all its shares, and they add up to no more than the limits. */
    boolean isSound() {
        return quota.hard().keySet().stream()
                .allMatch(resource -> spare(resource).signum() >= 0
                        && members.stream().allMatch(member -> member.counter() == null || member.hasShare(resource)));
    }

    /** An equal part of what is free, in whole units. */
    BigDecimal fairRoom(String resource) {
        long takers =
                members.stream().filter(member -> member.counter() != null).count();
        return free(resource).max(BigDecimal.ZERO).divideToIntegralValue(BigDecimal.valueOf(Math.max(1, takers)));
    }

    /** Why it has no room for this, in the words of a ResourceQuota's refusal. */
    Optional<String> refusal(Map<String, BigDecimal> charge) {
        List<String> over = quota.hard().keySet().stream()
                .filter(resource ->
                        charge.containsKey(resource) && charge.get(resource).compareTo(free(resource)) > 0)
                .toList();
        Function<Function<String, BigDecimal>, String> list = amount -> over.stream()
                .map(resource -> resource + "=" + Quantities.format(resource, amount.apply(resource)))
                .collect(Collectors.joining(","));
        return over.isEmpty()
                ? Optional.empty()
                : Optional.of("exceeded " + quota + ", requested: "
                        + list.apply(resource -> requireNonNull(charge.get(resource))) + ", used: "
                        + list.apply(resource -> limit(resource).subtract(free(resource))) + ", limited: "
                        + list.apply(this::limit));
    }

    BigDecimal sum(Function<Holding, BigDecimal> amount) {
        BigDecimal sum = BigDecimal.ZERO;
        for (Holding member : members) {
            sum = sum.add(amount.apply(member));
        }
        return sum;
    }
}
