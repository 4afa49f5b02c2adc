package dev.nsmith.cli;

import dev.nsmith.caches.Caches;
import dev.nsmith.caches.RancherOptions;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.controller.Batch;
import dev.nsmith.controller.EventRecorder;
import dev.nsmith.hierarchy.DerivedKeys;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Feature;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.policies.PolicyPass;
import dev.nsmith.provision.Provisioner;
import dev.nsmith.provision.Wanted;
import dev.nsmith.reconcile.Backfill;
import dev.nsmith.reconcile.Forewarnings;
import dev.nsmith.reconcile.Outcome;
import dev.nsmith.reconcile.Outcomes;
import dev.nsmith.reconcile.Sweep;
import dev.nsmith.report.Report;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.ClusterRules;
import dev.nsmith.source.RuleFiles;
import dev.nsmith.util.UserError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster, seen through the same caches and provisioner as {@code serve} uses. */
final class LiveScene extends Scene {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int READERS = 8;

    private static final Metrics metrics = new Metrics();
    private final Cluster cluster;
    private final Caches caches;

    private LiveScene(Cluster cluster, Caches caches, RuleSet rules) {
        super(caches.facts(rules), caches.all().toList());
        this.cluster = cluster;
        this.caches = caches;
    }

    static LiveScene open(SharedFlags shared, RancherFlags rancher) {
        Logs.warningsOfRulesOnly();
        RuleSet fromFiles = shared.rulePaths().isEmpty() ? null : RuleFiles.load(shared.rulePaths());
        return open(shared, rancher.options(), cluster -> fromFiles == null ? ClusterRules.read(cluster) : fromFiles);
    }

    static LiveScene open(SharedFlags shared, RancherOptions rancher, Function<Cluster, RuleSet> rulesOf) {
        Settings settings = shared.settings();
        Cluster cluster = shared.connect(new Metrics());
        RuleSet rules = rulesOf.apply(cluster);
        Caches caches =
                new Caches(cluster, settings, rancher, !shared.rulePaths().isEmpty());
        if (!caches.await(PATIENCE)) {
            throw new UserError("cannot list and watch namespaces: "
                    + caches.namespaceWatch().trouble());
        }
        return new LiveScene(cluster, caches, rules);
    }

    @Override
    Report preview(List<Namespace> chosen, TakeBack takeBack) throws InterruptedException {
        Outcomes outcomes = sweep(chosen, takeBack, cluster, true, READERS, () -> {});
        Map<String, Outcome> byName =
                outcomes.sorted().stream().collect(Collectors.toMap(Outcome::namespace, outcome -> outcome));
        if (byName.values().stream().anyMatch(Forewarnings::overwrites)) {
            // The caches leave out managed fields.
            cluster.list(Resource.NAMESPACES, "", "", object -> {
                Outcome outcome = byName.get(object.at("/metadata/name").asText());
                if (outcome != null) {
                    outcomes.warn(outcome.namespace(), Forewarnings.otherManagers(outcome, object));
                }
                return null;
            });
        }
        Batch.run(
                byName.values().stream()
                        .filter(outcome -> caches.get(outcome.namespace()) != null)
                        .toList(),
                READERS,
                metrics,
                outcome -> outcomes.warn(outcome.namespace(), Forewarnings.refusedPods(outcome, cluster)));
        return report(chosen, outcomes, withPolicies(cluster, pass -> {
            Set<String> names = chosen.stream().map(Namespace::name).collect(Collectors.toSet());
            pass.changes().stream()
                    .filter(change -> names.contains(change.namespace()))
                    .forEach(outcomes::did);
        }));
    }

    /** Makes the changes that {@link #preview} lists. {@code beforeWrite} may hold each write back. */
    Report backfill(TakeBack takeBack, int threads, Runnable beforeWrite, Runnable progress)
            throws InterruptedException {
        if (takeBack.equals(TakeBack.EVERYTHING) && !caches.rulesFromFiles() && !ClusterRules.isInstalled(cluster)) {
            throw new UserError(
                    "--prune: the NamespaceRule CRD is being deleted, so a missing rule may not be meant to go");
        }
        // Watching has each patch sent back and parsed once more. Only trees and replicas depend on other namespaces.
        if (!facts().settings().has(Feature.POLICIES)
                && namespaces().stream().noneMatch(DerivedKeys::showsMembership)) {
            caches.namespaceWatch().close();
        }
        Cluster paced = cluster.gated(beforeWrite);
        Outcomes outcomes = sweep(namespaces(), takeBack, paced, false, threads, progress);
        return report(namespaces(), outcomes, withPolicies(paced, pass -> {
            Map<ObjectChange, String> failed = Batch.run(pass.changes(), threads, metrics, pass::apply);
            pass.changes().stream()
                    .filter(change -> !failed.containsKey(change))
                    .forEach(outcomes::did);
            failed.forEach((change, why) -> outcomes.update(change.namespace(), outcome -> outcome.failed(why)));
            pass.finish();
        }));
    }

    @Override
    List<DesiredObject> wanted(Plan plan) {
        // Only the views' names matter here, not whom they bind.
        return Wanted.by(plan, facts().settings(), namespace -> Stream.empty());
    }

    @Override
    public void close() {
        caches.close();
        cluster.close();
    }

    private Outcomes sweep(
            List<Namespace> chosen, TakeBack takeBack, Cluster writer, boolean dryRun, int threads, Runnable progress)
            throws InterruptedException {
        try (EventRecorder events = new EventRecorder(writer, metrics, Settings.NAME);
                Provisioner provisioner = new Provisioner(writer, metrics, facts().settings(), caches, events)) {
            provisioner.prepare(facts().rules());
            Outcomes outcomes = new Sweep(facts(), takeBack)
                    .run(chosen, new Backfill(writer, provisioner, dryRun), threads, metrics, progress);
            events.flush();
            return outcomes;
        }
    }

    private interface PolicyWork {
        void accept(PolicyPass pass) throws InterruptedException;
    }

    /** Returns the policies' problems. */
    private List<Problem> withPolicies(Cluster writer, PolicyWork work) throws InterruptedException {
        if (!facts().settings().has(Feature.POLICIES)) {
            return List.of();
        }
        try (PolicyPass pass = PolicyPass.read(writer, metrics, caches.namespaceWatch(), facts().settings())) {
            work.accept(pass);
            return pass.problems();
        }
    }
}
