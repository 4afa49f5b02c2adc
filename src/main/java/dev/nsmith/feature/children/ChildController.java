package dev.nsmith.feature.children;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the namespace of each ChildNamespace. It takes one name at a time, which is what keeps them to their caps. */
final class ChildController implements Subscription {

    /** Lets the caches see the objects that were just made, which would otherwise be read. */
    private static final Duration WATCH_LAG = Duration.ofMillis(10);

    private final ChildReconciler reconciler;
    private final Caches caches;
    private final RuleSource rules;
    private final ChildDeleter deleter;
    private final Countdowns countdowns;
    private final Watch<ChildNamespace> watch;
    private final Store<ChildNamespace>.Index byName;
    private final Store<ChildNamespace>.Index byReason;
    private final WorkQueue<String> queue;
    private final Subscription listening;

    ChildController(Engine engine, Sync sync) {
        this.caches = engine.caches();
        this.rules = engine.rules();
        this.countdowns = new Countdowns(engine.grace());
        this.queue = new WorkQueue<>(
                "children", 1, sync.metrics(), name -> caches.get(name) == null, this::parentOf, this::look);
        this.watch = sync.cluster().watch(Selection.all(ChildNamespace.RESOURCE.kind()), ChildNamespace::from);
        this.deleter = new ChildDeleter(sync, caches, countdowns, watch.store(), queue::addAfter);
        this.reconciler = new ChildReconciler(engine, sync, countdowns, deleter);
        this.byName = watch.store().index(child -> List.of(child.name()));
        this.byReason = watch.store().index(child -> List.of(child.reason()));
        this.listening = Subscription.all(List.of(
                watch.store().listen(this::changed),
                watch.onStatusChange(this::everything),
                caches.onGeneralChange(this::everything),
                rules.onChange(this::everything),
                sync.memories().onSynced(name -> {
                    if (byName.find(name).anyMatch(child -> child.reason().equals(ChildReconciler.WAITING))) {
                        queue.addAfter(name, WATCH_LAG);
                    }
                }),
                caches.namespaceWatch().store().listen((before, after) -> {
                    changed(Store.latest(before, after));
                    if (after == null) {
                        byReason.find(ChildGuard.CAP_REACHED).forEach(child -> queue.add(child.name()));
                    }
                })));
        everything();
    }

    @Override
    public void close() {
        Subscription.all(List.of(watch, deleter, queue, listening)).close();
    }

    /** Parents take turns, so that one team's backlog keeps no other waiting. */
    private String parentOf(String name) {
        return byName.find(name).map(ChildNamespace::parent).findAny().orElse("");
    }

    private void everything() {
        watch.store().all().forEach(child -> queue.add(child.name()));
        caches.all().forEach(this::changed);
    }

    private void changed(CachedNamespace namespace) {
        if ((namespace instanceof CachedNamespace.Abridged && namespace.declaredParent() != null)
                || (namespace instanceof Namespace whole
                        && (whole.get(ChildNamespace.BORN_OF) != null || whole.get(Keys.DELETE_AFTER) != null))
                || countdowns.concern(namespace.name())
                || byName.find(namespace.name()).findAny().isPresent()) {
            queue.add(namespace.name());
        }
    }

    private void changed(@Nullable ChildNamespace before, @Nullable ChildNamespace after) {
        // Only a deletion that we watched counts. A ChildNamespace that is missing from a new list, or was deleted
        // along with its parent namespace, keeps its namespace.
        boolean replaced = before != null && after != null && !before.uid().equals(after.uid());
        if (before != null && (after == null || replaced)) {
            CachedNamespace parent = caches.get(before.parent());
            boolean counts = watch.status() == CacheStatus.SYNCED && parent != null && !parent.terminating();
            countdowns.sawGo(before, counts, Instant.now());
            reconciler.forget(before);
        }
        if (after != null) {
            countdowns.saw(after, before == null || replaced, Instant.now());
        }
        queue.add(Store.latest(before, after).name());
    }

    private WorkQueue.Result look(String name) {
        if (!caches.isSynced() || !rules.isSynced() || watch.status() != CacheStatus.SYNCED) {
            return WorkQueue.Result.DONE;
        }
        List<ChildNamespace> children = byName.find(name)
                .sorted(Comparator.comparing(ChildNamespace::created).thenComparing(ChildNamespace::parent))
                .toList();
        // The cache may not have our own last note.
        boolean counting = countdowns.concern(name)
                || (caches.get(name) instanceof Namespace whole && whole.get(Keys.DELETE_AFTER) != null);
        deleter.followUp(name, reconciler.facts(counting ? List.of(name) : List.of()), children);
        boolean waiting = false;
        for (ChildNamespace child : children) {
            if (!child.terminating()) {
                countdowns.saw(child, false, Instant.now());
                child.expiresAt()
                        .filter(Instant.now()::isBefore)
                        .ifPresent(end -> queue.addAfter(
                                name, Duration.between(Instant.now(), end).plusMillis(1)));
                waiting |= reconciler.reconcile(child);
            }
        }
        // No event tells that a refusal has ended.
        return waiting ? WorkQueue.Result.RETRY : WorkQueue.Result.DONE;
    }
}
