package dev.nsmith.feature.treequotas;

import static java.math.BigDecimal.ZERO;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** New shares for some namespaces, after which the shares add up to no more than any of the budgets. Pure. */
final class Transfer {
    private static final BigDecimal TWO = BigDecimal.valueOf(2);

    /** By namespace, the counters whose shares fall, as they are to be. Each must be stored before one is raised. */
    final Map<String, Counter> lowered = new HashMap<>();

    final Map<String, BigDecimal> raised = new TreeMap<>();

    /** Nearest first, so that each lies within the next. */
    private final List<TreeBudget> budgets;

    Transfer(List<TreeBudget> budgets) {
        this.budgets = budgets;
    }

    /** Makes room for a request that all budgets have room for, and for more like it while there is plenty to spare. */
    void forRequest(Holding taker, Map<String, BigDecimal> charge) {
        if (budgets.stream().allMatch(budget -> budget.refusal(charge).isEmpty())) {
            charge.forEach((resource, amount) -> {
                if (taker.hasShare(resource)
                        && amount.compareTo(taker.room(resource)) > 0
                        && limiting(resource).findAny().isPresent()) {
                    forRequest(taker, resource, amount);
                }
            });
        }
    }

    private void forRequest(Holding taker, String resource, BigDecimal charge) {
        BigDecimal lack = charge.subtract(taker.room(resource));
        // A donor gives half of its room if that is more, so that a burst needs few moves.
        limiting(resource)
                .forEach(budget ->
                        take(budget, resource, lack, taker, ZERO, room -> multipleOf(charge, room.divide(TWO))));
        BigDecimal takenAfter = taker.taken(resource).add(charge);
        BigDecimal extra = limiting(resource)
                .map(budget -> {
                    BigDecimal half =
                            spare(budget, resource).subtract(lack).max(ZERO).divide(TWO);
                    BigDecimal members = BigDecimal.valueOf(budget.members().size());
                    return half.min(takenAfter.max(half.divide(members, MathContext.DECIMAL64)));
                })
                .min(Comparator.naturalOrder())
                .orElseThrow();
        raise(taker, resource, lack.add(multipleOf(charge, extra)));
    }

    /** Brings a namespace's room up towards that much. Donors keep at least {@code kept}. */
    void topUp(Holding taker, String resource, BigDecimal room, BigDecimal kept) {
        BigDecimal lack = room.subtract(taker.room(resource));
        limiting(resource).forEach(budget -> take(budget, resource, lack, taker, kept, any -> ZERO));
        raise(taker, resource, lack);
    }

    /** Takes back unused shares as far as they add up to more than a budget. */
    void trim() {
        for (TreeBudget budget : budgets) {
            budget.quota().hard().keySet().forEach(resource -> take(budget, resource, ZERO, null, ZERO, any -> ZERO));
        }
    }

    private void raise(Holding taker, String resource, BigDecimal wanted) {
        BigDecimal amount =
                limiting(resource).map(budget -> spare(budget, resource)).reduce(wanted, BigDecimal::min);
        if (amount.signum() > 0) {
            raised.put(resource, taker.held(resource).add(amount));
        }
    }

    /** From those with the most room first, until that much is spare. */
    private void take(
            TreeBudget budget,
            String resource,
            BigDecimal wanted,
            @Nullable Holding taker,
            BigDecimal kept,
            UnaryOperator<BigDecimal> atLeast) {
        BigDecimal lack = wanted.subtract(spare(budget, resource));
        if (lack.signum() <= 0) {
            return;
        }
        List<Holding> donors = budget.members().stream()
                .filter(member -> (taker == null || !member.namespace().equals(taker.namespace()))
                        && room(member, resource).compareTo(kept) > 0)
                .sorted(Comparator.comparing((Holding member) -> room(member, resource))
                        .reversed())
                .toList();
        for (int i = 0; i < donors.size() && lack.signum() > 0; i++) {
            Holding donor = donors.get(i);
            BigDecimal room = room(donor, resource);
            BigDecimal gift = room.subtract(kept).min(lack.max(atLeast.apply(room)));
            BigDecimal share = donor.taken(resource).add(room).subtract(gift);
            Counter counter = lowered.getOrDefault(donor.namespace(), requireNonNull(donor.counter()));
            lowered.put(donor.namespace(), counter.with(Map.of(resource, share)));
            lack = lack.subtract(gift);
        }
    }

    private BigDecimal room(Holding member, String resource) {
        Counter counter = member.counter();
        return counter == null ? ZERO : member.roomIn(lowered.getOrDefault(member.namespace(), counter), resource);
    }

    private BigDecimal spare(TreeBudget budget, String resource) {
        BigDecimal held = budget.sum(member -> member.taken(resource).add(room(member, resource)));
        return budget.limit(resource).subtract(held);
    }

    private Stream<TreeBudget> limiting(String resource) {
        return budgets.stream().filter(budget -> budget.quota().hard().containsKey(resource));
    }

    private static BigDecimal multipleOf(BigDecimal unit, BigDecimal atMost) {
        return atMost.divideToIntegralValue(unit).multiply(unit);
    }
}
