package dev.nsmith.engine.leader;

import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.Contention;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.sync.LivePlanner;
import dev.nsmith.engine.sync.Memories;
import dev.nsmith.engine.sync.Observer;
import dev.nsmith.engine.sync.Progress;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Listeners;
import dev.nsmith.kube.model.Subscription;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Drives the {@link Sync} for the leader. Keys and objects each have a queue, so that no backlog of objects delays a label. */
public final class Reconciler implements Subscription {
    private static final int THREADS = 8;
    private static final long ROOM_FOR_READS = 2 << 20;
    private static final Duration RELEASE_MARGIN = Duration.ofSeconds(1);

    private final RuleSource rules;
    private final Memories memories = new Memories();
    private final WorkQueue<String> keys;
    private final WorkQueue<String> objects;
    private final NamespaceTriggers triggers;
    private final DeletedRules deletedRules;
    private final Sync sync;
    private final NamespaceJobs jobs;
    private final Subscription parts;
    private volatile @Nullable RuleSet queuedFor;

    /** Starts at once, with a look at every namespace. */
    public Reconciler(Cluster cluster, Metrics metrics, Caches caches, RuleSource rules, Duration grace) {
        EventRecorder events = new EventRecorder(cluster, metrics, Settings.NAME);
        Listeners statusMayChange = new Listeners();
        Predicate<String> isUrgent = memories::isUrgent;
        this.rules = rules;
        this.keys = new WorkQueue<>(
                "namespaces", THREADS, metrics, isUrgent, name -> "", name -> run(name, Sync.Stage.KEYS));
        this.objects = new WorkQueue<>(
                "objects", THREADS, metrics, isUrgent, name -> "", name -> run(name, Sync.Stage.OBJECTS));
        this.triggers = new NamespaceTriggers(caches, rules, memories, keys, statusMayChange::tell);
        this.deletedRules = new DeletedRules(
                rules,
                grace,
                Duration.ofSeconds(30),
                metrics,
                () -> !keys.isIdle() || !objects.isIdle(),
                triggers::everything);
        Observer observer = new Observer(cluster, null, caches.settings(), memories, ROOM_FOR_READS, triggers);
        LeaderGate gate = new LeaderGate(new Contention(Clock.systemUTC(), metrics), keys::addAfter);
        this.sync = new Sync(
                cluster,
                metrics,
                observer,
                memories,
                events,
                new LivePlanner(cluster, rules::read, caches, true),
                gate,
                RELEASE_MARGIN);
        Departures departures = new Departures(memories, rules);
        this.jobs = new NamespaceJobs(
                sync,
                caches,
                rules,
                deletedRules,
                departures,
                new ProblemTracker(events, statusMayChange::tell),
                keys,
                objects);
        StatusWriter status = new StatusWriter(
                sync,
                rules,
                caches,
                departures,
                current -> queuedFor == current ? Progress.finished(memories.all()) : owner -> false);
        this.parts = Subscription.all(List.of(
                observer,
                events,
                deletedRules,
                gate,
                objects,
                keys,
                status,
                statusMayChange.add(status::request),
                triggers.listen(),
                rules.onChange(this::rulesChanged)));
        rulesChanged();
    }

    public Sync sync() {
        return sync;
    }

    @Override
    public void close() {
        parts.close();
    }

    private WorkQueue.Result run(String name, Sync.Stage stage) {
        return jobs.run(name, stage);
    }

    private synchronized void rulesChanged() {
        RuleSet current = rules.current();
        deletedRules.rulesChanged();
        memories.rulesChangedAt = Instant.now();
        sync.observer().prepare(current);
        triggers.everything();
        queuedFor = current;
    }
}
