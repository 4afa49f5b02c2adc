package dev.nsmith.reconcile;

import dev.nsmith.caches.Caches;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.controller.EventRecorder;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Settings;
import dev.nsmith.provision.Provisioner;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.ClusterRules;
import dev.nsmith.source.RuleSource;
import dev.nsmith.util.Listeners;
import dev.nsmith.util.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The leader's work on namespaces: the jobs, and what sets them going. */
public final class Reconciler implements Subscription {
    private final RuleSource rules;
    private final DeletedRules deletedRules;
    private final Provisioner provisioner;
    private final ObjectJob objects;
    private final KeyJob keys;
    private final Triggers triggers;
    private final Listeners statusMayChange = new Listeners();
    private final List<Subscription> parts = new ArrayList<>();

    private volatile RuleSet queuedFor = RuleSet.EMPTY;

    /** Starts at once, with a look at every namespace. */
    public Reconciler(
            Cluster cluster,
            Metrics metrics,
            Settings settings,
            Caches caches,
            RuleSource rules,
            Duration takeBackAfter) {
        EventRecorder events = new EventRecorder(cluster, metrics, Settings.NAME);
        Findings findings = new Findings(events, statusMayChange::tell);
        this.rules = rules;
        this.deletedRules = new DeletedRules(rules, takeBackAfter, metrics);
        this.provisioner = new Provisioner(cluster, metrics, settings, caches, events);
        CachedPlans plans = new CachedPlans(caches, rules, deletedRules);
        this.objects = new ObjectJob(plans, findings, provisioner, metrics);
        this.keys = new KeyJob(cluster, metrics, plans, findings, objects);
        this.triggers = new Triggers(caches, keys.queue::add, statusMayChange::tell);
        parts.addAll(List.of(provisioner, events, deletedRules, objects.queue, keys.queue));

        if (rules instanceof ClusterRules stored) {
            StatusWriter status =
                    new StatusWriter(cluster, metrics, stored, caches, findings, provisioner, this::hasApplied);
            parts.addAll(List.of(status, statusMayChange.add(status::request)));
        }
        provisioner.listen(triggers);
        parts.addAll(List.of(
                deletedRules.onVerdict(triggers::everything),
                caches.namespaceWatch().store().listen(triggers::namespaceChanged),
                caches.subnamespaceWatch().store().listen(triggers::subnamespaceChanged),
                caches.onGeneralChange(triggers::everything),
                rules.onChange(this::rulesChanged)));
        rulesChanged();
    }

    @Override
    public void close() {
        Subscription.all(parts).close();
    }

    private synchronized void rulesChanged() {
        RuleSet current = rules.current();
        deletedRules.rulesChanged();
        provisioner.prepare(current);
        triggers.everything();
        queuedFor = current;
    }

    private boolean hasApplied(RuleSet current) {
        return queuedFor == current && provisioner.isPrepared() && keys.queue.isIdle() && objects.queue.isIdle();
    }
}
