package dev.nsmith.feature.treequotas;

import static java.util.Objects.requireNonNullElseGet;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.engine.Caches;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Subscription;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one replica knows of each namespace's use and share. It learns only from one watch, and so in the order in which things happened. */
final class Holdings implements Subscription {
    final Watch<Counter> watch;

    private final Caches caches;
    private final Subscription listening;
    private final Map<String, Counter> counters = new HashMap<>();

    /** Kubernetes deletes a terminating namespace's counter, though a finalizer may keep what that counted. */
    private final Map<String, Map<String, BigDecimal>> lastUse = new HashMap<>();

    private final Map<String, InFlight> inFlight = new HashMap<>();

    /** Counters as they are about to be, so that nothing is admitted into room that is being given away. */
    private final Map<String, Counter> lowering = new HashMap<>();

    /** By UID, the generation of each TreeQuota whose shares have been seen to fit it. Only a move, a recount or a raise can undo that. */
    private final Map<String, Long> sound = new HashMap<>();

    Holdings(Cluster cluster, Caches caches) {
        this.caches = caches;
        this.watch = cluster.watch(Counter.ALL, Counter::from);
        this.listening = Subscription.all(List.of(
                watch,
                watch.store()
                        .listen((before, after) ->
                                refresh(Store.latest(before, after).namespace())),
                caches.namespaceWatch().store().listen(this::namespaceChanged)));
        watch.awaitFirstAttempt();
        watch.store().all().forEach(counter -> refresh(counter.namespace()));
    }

    boolean isSynced() {
        return watch.status() == CacheStatus.SYNCED
                && caches.isSynced()
                && caches.inputs().status(TreeQuotas.ALL) == CacheStatus.SYNCED;
    }

    /** Those that limit a namespace, nearest first. */
    List<TreeQuota> quotasOver(String name) {
        CachedNamespace namespace = caches.get(name);
        return namespace == null ? List.of() : quotasOver(namespace);
    }

    List<TreeQuota> quotasOver(CachedNamespace namespace) {
        return TreeQuotas.over(namespace.name(), Position.of(namespace, caches), caches.settings(), caches.inputs());
    }

    synchronized Holding of(String name) {
        return holding(name, false, Map::of);
    }

    synchronized TreeBudget budgetOf(TreeQuota quota) {
        List<Holding> members = Stream.ofNullable(caches.get(quota.namespace()))
                .flatMap(top -> Stream.concat(Stream.of(top), caches.descendants(top.name())))
                .map(member -> member.terminating()
                        ? holding(member.name(), true, () -> quota.lastUseOf(member.name()))
                        : of(member.name()))
                .toList();
        return new TreeBudget(quota, members);
    }

    synchronized List<TreeBudget> budgetsOf(List<TreeQuota> quotas) {
        return quotas.stream().map(this::budgetOf).toList();
    }

    /** Whether room in a share proves that there is room in this budget. */
    synchronized boolean isSound(TreeQuota quota) {
        if (sound.getOrDefault(quota.uid(), -1L) != quota.generation()) {
            if (!budgetOf(quota).isSound()) {
                return false;
            }
            sound.put(quota.uid(), quota.generation());
        }
        return true;
    }

    synchronized void admitted(String name, Map<String, BigDecimal> charge) {
        inFlight.computeIfAbsent(name, unused -> new InFlight()).add(charge, Instant.now());
    }

    /** Until the subscription is closed. */
    synchronized Subscription lowering(Collection<Counter> lower) {
        lower.forEach(counter -> lowering.put(counter.namespace(), counter));
        return () -> {
            synchronized (this) {
                lower.forEach(counter -> lowering.remove(counter.namespace(), counter));
            }
        };
    }

    /** Whether the watch shows that version of a namespace's counter, or a later one, within the time. */
    synchronized boolean await(String name, long version, Duration time) throws InterruptedException {
        long deadline = System.nanoTime() + time.toNanos();
        while (!counters.containsKey(name) || counters.get(name).version() < version) {
            if (deadline - System.nanoTime() <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return true;
    }

    @Override
    public void close() {
        listening.close();
    }

    private Holding holding(String name, boolean terminating, Supplier<Map<String, BigDecimal>> noted) {
        Counter counter = counters.get(name);
        InFlight admitted = inFlight.get(name);
        Map<String, BigDecimal> used = counter != null && !counter.listed().isEmpty()
                ? counter.used()
                : requireNonNullElseGet(lastUse.get(name), noted);
        Map<String, BigDecimal> uncounted = admitted == null ? Map.of() : admitted.total(Instant.now());
        return new Holding(name, terminating, terminating ? null : counter, used, uncounted);
    }

    /** Whether that much fits in a namespace's share, or what is about to be left of it. */
    synchronized boolean fits(String name, Map<String, BigDecimal> charge) {
        Holding holding = of(name);
        return holding.fitsIn(holding.counter(), charge) && holding.fitsIn(lowering.get(name), charge);
    }

    private synchronized void refresh(String name) {
        Counter after = watch.store().get(name, Counter.ID.name());
        Counter before = after == null ? counters.remove(name) : counters.put(name, after);
        if (after != null) {
            counted(before, after);
        } else if (before != null && !quotasOver(name).isEmpty()) {
            lastUse.put(name, before.used());
        }
        notifyAll();
    }

    private void counted(@Nullable Counter before, Counter after) {
        if (!after.listed().isEmpty()) {
            lastUse.remove(after.namespace());
        }
        if (before == null || exceedsShare(after.used(), after) || exceedsShare(after.share(), before)) {
            sound.clear();
        }
        InFlight admitted = inFlight.get(after.namespace());
        if (admitted != null) {
            after.used()
                    .forEach((resource, amount) -> admitted.counted(
                            resource, before == null ? amount : amount.subtract(before.used(resource))));
        }
    }

    private static boolean exceedsShare(Map<String, BigDecimal> amounts, Counter counter) {
        return amounts.entrySet().stream()
                .anyMatch(each -> each.getValue().compareTo(counter.share(each.getKey())) > 0);
    }

    private void namespaceChanged(@Nullable CachedNamespace before, @Nullable CachedNamespace after) {
        if (before == null || after == null || !Objects.equals(before.declaredParent(), after.declaredParent())) {
            synchronized (this) {
                sound.clear();
                if (before != null && after == null) {
                    lastUse.remove(before.name());
                    inFlight.remove(before.name());
                }
            }
        }
    }
}
