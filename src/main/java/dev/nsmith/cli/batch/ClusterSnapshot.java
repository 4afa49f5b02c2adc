package dev.nsmith.cli.batch;

import dev.nsmith.cli.report.Report;
import dev.nsmith.cli.report.TreeObjects;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.objects.Guess;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.Rehearsal;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.engine.plugin.Sweep;
import dev.nsmith.engine.source.RuleLister;
import dev.nsmith.engine.sync.Applier;
import dev.nsmith.engine.sync.ManifestCheck;
import dev.nsmith.engine.sync.Memories;
import dev.nsmith.engine.sync.Observer;
import dev.nsmith.engine.sync.SyncResult;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Grants;
import dev.nsmith.kube.model.Shape;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cluster, seen through the same caches as {@code serve} uses. */
public final class ClusterSnapshot extends Snapshot {
    /** Whether a leader is at work on the same rules, and what it may see. Null sets no limit. */
    public record Leader(boolean isAtWork, @Nullable Grants grants) {}

    final Leader leader;

    final Cluster cluster;
    final Caches caches;
    final Memories memories = new Memories();
    final Observer observer;

    /** Null if the rules come from files. */
    final @Nullable RuleLister lister;

    private final RuleSet stored;
    private final Overwrites overwrites;
    private final RunningPods pods;

    private ClusterSnapshot(
            Cluster cluster,
            Metrics metrics,
            Caches caches,
            RuleSet rules,
            @Nullable RuleLister lister,
            Overwrites overwrites,
            Leader leader) {
        super(caches.facts(rules), caches.all().toList(), caches, metrics);
        this.leader = leader;
        this.cluster = cluster;
        this.caches = caches;
        this.lister = lister;
        this.overwrites = overwrites;
        this.pods = new RunningPods(cluster);
        this.stored = lister == null ? RuleSet.EMPTY : rules;
        // A plan names the other managers of an object that it would adopt.
        Cluster whole = cluster.reading(Shape.ALL);
        this.observer = new Observer(
                whole, leader.grants(), caches.settings(), memories, Long.MAX_VALUE, new Observer.Listener() {});
    }

    /** With null for {@code fromFiles}, the rules are the cluster's. Only one that is {@code forPlan} can warn of other managers. */
    public static ClusterSnapshot take(
            Cluster cluster,
            Metrics metrics,
            Settings settings,
            @Nullable RuleSet fromFiles,
            boolean forPlan,
            Leader leader) {
        RuleLister lister = new RuleLister(cluster, settings.parser());
        RuleSet rules = fromFiles == null ? lister.list().orElse(null) : fromFiles;
        if (rules == null) {
            throw new UserError(
                    "this cluster has no NamespaceRule CRD; give rules with --rules PATH, or install nsmith, with its chart or nsmith manifests");
        }
        Overwrites overwrites = new Overwrites();
        Caches caches = new Caches(cluster, settings, fromFiles != null, forPlan ? overwrites::note : null);
        caches.await();
        if (!caches.isReady()) {
            throw new UserError("cannot list and watch namespaces: "
                    + caches.namespaceWatch().trouble());
        }
        return new ClusterSnapshot(
                cluster, metrics, caches, rules, fromFiles == null ? lister : null, overwrites, leader);
    }

    @Override
    Report preview(TreeWalk walk) throws InterruptedException {
        Observer observer = this.observer.assuming(planned);
        observer.prepare(facts.rules());
        walk.run(READERS, metrics, plan -> {
            String name = plan.after().name();
            SyncResult result = new SyncResult(plan);
            observer.await(plan).ifPresent(why -> walk.fail(name, why));
            result.preview(
                    observer.diff(plan, Guess.NOTHING, result::failed, read -> {}),
                    write -> tryOut(write, plan, result));
            memories.forget(name);
            observer.planned.add(plan, result.writes);
            result.problems.addAll(overwrites.fightsOver(name, result.changes));
            result.problems.addAll(pods.refusedAfter(name, result.changes));
            walk.add(plan, result);
        });

        List<Problem> problems = new ArrayList<>();
        for (Sweep.Reader reader : sweeps()) {
            try (Sweep sweep = reader.read(cluster, metrics, caches.namespaceWatch(), facts.settings())) {
                sweep.changes().stream()
                        .filter(change -> walk.includes(change.namespace()))
                        .forEach(walk::add);
                problems.addAll(sweep.problems());
            }
        }
        return walk.report(problems);
    }

    List<Sweep.Reader> sweeps() {
        return facts.settings().each(Feature.class).stream()
                .flatMap(feature -> feature.sweep().stream())
                .toList();
    }

    @Override
    List<Problem> ruleProblems(RuleSet base) {
        // Rules from files are written with the caller's own rights.
        Optional<String> nsmith =
                Optional.ofNullable(lister).map(unused -> facts.settings().serviceAccountUser());
        List<Problem> problems = RuleWarnings.fromDryRuns(
                cluster, facts, List.of(stored, base), new ManifestCheck.Account(nsmith, nsmith.isPresent()));
        for (Feature feature : facts.settings().each(Feature.class)) {
            try {
                problems.addAll(feature.forecast(cluster, facts, caches));
            } catch (ApiException e) {
                problems.add(Problem.of(
                        Reason.UNREADABLE, "leaving out the feature " + feature.name() + ": " + e.getMessage()));
            }
        }
        if (lister == null && hasRulesOfItsOwn()) {
            problems.add(
                    Problem.of(
                            Reason.OTHER_RULES,
                            "--rules leaves the cluster's own rules, and all that they added, as they are; to preview making these the cluster's rules, use --replace-with"));
        }
        return problems;
    }

    @Override
    Rehearsal rehearsal() {
        observer.prepare(facts.rules());
        return new Rehearsal(facts, resolver, (plan, others) -> {
            Observer assuming = observer.assuming(others);
            assuming.await(plan);
            return assuming.diff(plan);
        });
    }

    @Override
    Optional<RuleResult> judgePods(Namespace namespace) {
        return pods.breakingTheLevelOf(namespace);
    }

    @Override
    TreeObjects treeObjects() {
        return TreeObjects.read(cluster);
    }

    private boolean hasRulesOfItsOwn() {
        try {
            return !cluster.list(RuleParser.RESOURCE, "", "", rule -> true).isEmpty();
        } catch (ApiException noCrdOrNoRight) {
            return false;
        }
    }

    /** Without the right to a dry run, a value that the server would normalise shows as it was written. */
    private ObjectChange tryOut(ObjectAction.Write write, Plan plan, SyncResult result) {
        result.problems.addAll(Overwrites.adoption(write));
        try {
            // A new object needs asking only where a tenant chose one of its values. The rule's own dry run covers the
            // rest.
            boolean ask = write.verb() != ObjectAction.Verb.CREATE
                    || (write.resource().names().isEmpty()
                            && plan.templatesOf(write.owner(), write.id())
                                    .flatMap(ObjectTemplate::templates)
                                    .flatMap(value -> value.placeholders().stream())
                                    .anyMatch(Placeholder::readsAKey));
            return ask ? Applier.dryRun(write, cluster) : write.change();
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                result.failed(write, e);
            }
            return write.change();
        }
    }

    @Override
    List<DesiredObject> objectsOf(Plan plan) {
        return observer.assuming(planned).wholeObjects(plan);
    }

    @Override
    public void close() {
        observer.close();
        caches.close();
        cluster.close();
    }
}
