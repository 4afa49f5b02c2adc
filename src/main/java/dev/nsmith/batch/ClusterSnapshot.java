package dev.nsmith.batch;

import dev.nsmith.caches.Caches;
import dev.nsmith.caches.RancherOptions;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.controller.Batch;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Feature;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.objects.ObjectSource;
import dev.nsmith.plan.Plan;
import dev.nsmith.policies.PolicyPass;
import dev.nsmith.provision.Observer;
import dev.nsmith.reconcile.SyncResult;
import dev.nsmith.report.NamespaceResult;
import dev.nsmith.report.Report;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.RuleLister;
import dev.nsmith.util.UserError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cluster, seen through the same caches as {@code serve} uses. */
public final class ClusterSnapshot extends Snapshot {
    private static final int READERS = 8;

    final Cluster cluster;
    final Caches caches;
    final Observer observer;

    /** Null if the rules come from files. */
    final @Nullable RuleLister lister;

    private ClusterSnapshot(
            Cluster cluster, Metrics metrics, Caches caches, RuleSet rules, @Nullable RuleLister lister) {
        super(caches.facts(rules), caches.all().toList(), metrics);
        this.cluster = cluster;
        this.caches = caches;
        this.lister = lister;
        this.observer = new Observer(cluster, caches.settings(), new Observer.Listener() {});
    }

    /** With null for {@code fromFiles}, the rules are the cluster's. */
    public static ClusterSnapshot take(
            Cluster cluster, Metrics metrics, Settings settings, RancherOptions rancher, @Nullable RuleSet fromFiles) {
        RuleLister lister = new RuleLister(cluster);
        RuleSet rules = Optional.ofNullable(fromFiles)
                .or(lister::list)
                .orElseThrow(
                        () -> new UserError(
                                "this cluster has no NamespaceRule CRD; give rules with --rules PATH, or install it with 'nsmith manifests | kubectl apply -f -'"));
        Caches caches = new Caches(cluster, settings, rancher, fromFiles != null);
        caches.await();
        if (!caches.isReady()) {
            throw new UserError("cannot list and watch namespaces: "
                    + caches.namespaceWatch().trouble());
        }
        return new ClusterSnapshot(cluster, metrics, caches, rules, fromFiles == null ? lister : null);
    }

    @Override
    Report preview(TreeWalk walk) throws InterruptedException {
        observer.prepare(facts.rules());
        walk.run(READERS, metrics, plan -> {
            observer.await(plan).ifPresent(why -> walk.fail(plan.after().name(), why));
            SyncResult result = new SyncResult(plan, observer.sources());
            walk.add(plan, result.preview(plan, observer.diff(plan, result::failed)));
        });
        Map<String, NamespaceResult> results = Map.copyOf(walk.results());
        if (results.values().stream().anyMatch(PlanWarnings::overwrites)) {
            // The caches leave out managed fields.
            cluster.list(Resource.NAMESPACES, "", "", object -> {
                        NamespaceResult result =
                                results.get(object.at("/metadata/name").asText());
                        return result == null
                                ? null
                                : Map.entry(result.namespace(), PlanWarnings.otherManagers(result, object));
                    })
                    .forEach(found -> walk.warn(found.getKey(), found.getValue()));
        }
        Batch.run(
                results.values(),
                READERS,
                metrics,
                result -> walk.warn(result.namespace(), PlanWarnings.refusedPods(result, cluster)));
        if (!facts.settings().has(Feature.POLICIES)) {
            return walk.report(List.of());
        }
        try (PolicyPass pass = PolicyPass.read(cluster, metrics, caches.namespaceWatch(), facts.settings())) {
            pass.changes().stream()
                    .filter(change -> walk.includes(change.namespace()))
                    .forEach(walk::add);
            return walk.report(pass.problems());
        }
    }

    @Override
    ObjectSource sources(Plan plan) {
        observer.await(plan);
        return observer.sources();
    }

    @Override
    public void close() {
        observer.close();
        caches.close();
        cluster.close();
    }
}
