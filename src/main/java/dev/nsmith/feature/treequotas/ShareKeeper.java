package dev.nsmith.feature.treequotas;

import dev.nsmith.engine.Caches;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The leader's care of shares. It gives the first, takes back what is over a budget, and spreads those that no webhook asks for. */
final class ShareKeeper {
    private static final Duration TIME = Duration.ofSeconds(5);

    private record Share(String namespace, String resource) {}

    private final Cluster cluster;
    private final Caches caches;
    private final Holdings holdings;
    private final ShareWriter writer;

    /** Until then a counter from before shares gets none, since a replica of that release may still answer, and could not enlarge it. */
    private final Instant rolloutEnds;

    /** Those that a namespace has just filled, or was using before it had one. */
    private final Set<Share> filled = ConcurrentHashMap.newKeySet();

    ShareKeeper(Cluster cluster, Caches caches, Holdings holdings, ShareWriter writer, Instant rolloutEnds) {
        this.rolloutEnds = rolloutEnds;
        this.caches = caches;
        this.cluster = cluster;
        this.holdings = holdings;
        this.writer = writer;
    }

    void saw(Counter before, Counter after) {
        after.used().forEach((resource, amount) -> {
            if (!Charge.isForeseen(resource)
                    && amount.compareTo(before.used().getOrDefault(resource, amount)) > 0
                    && amount.compareTo(after.share().getOrDefault(resource, amount)) >= 0) {
                filled.add(new Share(after.namespace(), resource));
            }
        });
    }

    /** One namespace's trouble delays no other. The last is thrown. */
    void keep(TreeQuota quota) {
        List<ApiException> failures = new ArrayList<>();
        Consumer<Runnable> attempt = write -> {
            try {
                write.run();
            } catch (ApiException e) {
                failures.add(e);
            }
        };
        TreeBudget budget = holdings.budgetOf(quota);
        Transfer trim = new Transfer(List.of(budget));
        trim.trim();
        trim.lowered.values().forEach(counter -> attempt.accept(() -> ShareWriter.store(cluster, counter)));
        Map<List<Object>, BigDecimal> known = new HashMap<>();
        for (Holding member : budget.members()) {
            Counter counter = member.counter();
            if (counter == null || (counter.share().isEmpty() && Instant.now().isBefore(rolloutEnds))) {
                continue;
            }
            Map<String, BigDecimal> first = firstShares(quota, counter);
            if (first.isEmpty()) {
                quota.hard().keySet().stream()
                        .filter(counter.used()::containsKey)
                        .forEach(resource -> attempt.accept(() -> topUp(member, resource, budget, known)));
            } else if (isLabelled(member.namespace())) {
                first.keySet().stream()
                        .filter(resource -> !member.hasShare(resource))
                        .forEach(resource -> filled.add(new Share(member.namespace(), resource)));
                attempt.accept(() -> ShareWriter.store(cluster, counter.with(first)));
            }
        }
        filled.removeIf(share -> caches.get(share.namespace) == null);
        if (!failures.isEmpty()) {
            throw failures.get(failures.size() - 1);
        }
    }

    /** With at least what it uses, a namespace can replace its Pods while nsmith is down. */
    private static Map<String, BigDecimal> firstShares(TreeQuota quota, Counter counter) {
        return quota.hard().keySet().stream()
                .filter(resource -> !counter.share().containsKey(resource)
                        || counter.share(resource).compareTo(counter.used(resource)) < 0)
                .collect(Collectors.toMap(resource -> resource, counter::used));
    }

    /** Until its label sends its requests to the webhook, a share could never grow. */
    private boolean isLabelled(String name) {
        return caches.whole(caches.get(name))
                .map(namespace -> namespace.get(Counter.LABEL))
                .isPresent();
    }

    /** To an equal part of what is free, once half of that is used. Where that is less than one, what is left goes to whoever uses it. */
    private void topUp(Holding member, String resource, TreeBudget budget, Map<List<Object>, BigDecimal> known) {
        String name = member.namespace();
        Share share = new Share(name, resource);
        boolean foreseen = Charge.isForeseen(resource);
        if (foreseen && !filled.contains(share)) {
            return;
        }
        BigDecimal fair = holdings.quotasOver(name).stream()
                .filter(quota -> quota.hard().containsKey(resource))
                .map(quota -> known.computeIfAbsent(
                        List.of(quota.uid(), resource),
                        unused -> holdings.budgetOf(quota).fairRoom(resource)))
                .min(Comparator.naturalOrder())
                .orElse(BigDecimal.ZERO);
        BigDecimal room = fair.max(BigDecimal.ONE);
        boolean busy = filled.contains(share);
        BiConsumer<Transfer, Holding> planner =
                (transfer, taker) -> transfer.topUp(taker, resource, room, busy ? fair : room);
        // A first try on the cache spares the many that can get nothing a request.
        BooleanSupplier gains = () -> {
            Transfer trial = new Transfer(holdings.budgetsOf(holdings.quotasOver(name)));
            planner.accept(trial, holdings.of(name));
            return !trial.raised.isEmpty();
        };
        Supplier<BigDecimal> spare = () -> known.computeIfAbsent(List.of(resource), unused -> budget.spare(resource));
        if (member.room(resource).add(member.room(resource)).compareTo(room) < 0
                && (fair.signum() > 0 || (!foreseen && (busy || spare.get().signum() > 0)))) {
            writer.move(cluster, name, Instant.now().plus(TIME), gains, planner);
        }
        filled.remove(share);
    }
}
