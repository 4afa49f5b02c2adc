package dev.nsmith.cli.batch;

import static java.util.Objects.requireNonNull;

import dev.nsmith.cli.report.ComplianceReport;
import dev.nsmith.cli.report.Explanation;
import dev.nsmith.cli.report.Forest;
import dev.nsmith.cli.report.NamespaceResult;
import dev.nsmith.cli.report.Report;
import dev.nsmith.cli.report.TreeObjects;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.objects.Compliance;
import dev.nsmith.core.objects.PlannedObjects;
import dev.nsmith.core.objects.Rehearsal;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Departure;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.Batch;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Subscription;
import dev.nsmith.kube.model.UserError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a command that runs once works on: a cluster as it was, or a file that stands in for one. */
public abstract class Snapshot implements Subscription {
    static final int READERS = 8;

    final Metrics metrics;
    final Resolver resolver;
    List<? extends CachedNamespace> namespaces;
    Facts facts;
    PlannedObjects planned = new PlannedObjects();

    Snapshot(Facts facts, List<? extends CachedNamespace> namespaces, Resolver resolver, Metrics metrics) {
        this.resolver = resolver;
        this.facts = facts;
        this.namespaces = namespaces;
        this.metrics = metrics;
    }

    /** How many namespaces there are, without the excluded ones. */
    public final int size() {
        return namespaces.size();
    }

    public final boolean hasParentLabels() {
        return namespaces.stream().anyMatch(namespace -> namespace.declaredParent() != null);
    }

    /** From here on, as if these rules were applied and those deleted. */
    public final void edit(RuleSet with, List<String> without) {
        for (String name : without) {
            Stream<Owner> recorded = namespaces.stream()
                    .filter(Namespace.class::isInstance)
                    .map(Namespace.class::cast)
                    .flatMap(namespace -> StoredRecord.of(namespace).managed().owners().stream());
            if (!facts.rules().contains(name)
                    && recorded.noneMatch(owner -> owner.name().equals(name))) {
                throw new UserError("--without " + name + ": there is no such rule");
            }
        }
        facts = facts.withRules(facts.rules().edited(with, without), facts.now());
    }

    /** With a pause for each rule that too many namespaces have left. They are counted only if one is found. */
    public final TakeBack pausing(TakeBack takeBack) {
        Map<TakeBack, Map<String, Integer>> once = new ConcurrentHashMap<>();
        return takeBack.departing(rule -> {
            Map<String, Integer> counts = once.computeIfAbsent(
                    takeBack, unpaused -> new TreeWalk(facts, resolver, unpaused, false, namespaces).countDepartures());
            return Departure.of(rule, counts.getOrDefault(rule.name(), 0), Instant.MIN);
        });
    }

    /** Lists what a backfill would do, with the warnings that only a plan gives. Writes nothing. */
    public final Report plan(TakeBack takeBack) throws InterruptedException {
        List<Problem> ofRules = ruleProblems(RuleSet.EMPTY);
        return previewAll(takeBack).and(ofRules);
    }

    /** Lists only what the present rules would do to the namespaces as these others leave them. */
    public final Report planAgainst(RuleSet base, TakeBack takeBack) throws InterruptedException {
        RuleSet head = facts.rules();
        replaceRules(base);
        PlannedObjects ofTheBase = PlannedObjects.forABase();
        planned = ofTheBase;
        Map<String, List<Change>> changes = previewAll(TakeBack.EVERYTHING).changed().stream()
                .collect(Collectors.toMap(NamespaceResult::namespace, NamespaceResult::changes));
        namespaces = namespaces.stream()
                .map(each -> changes.containsKey(each.name())
                        ? Change.applied(changes.get(each.name()), TreeWalk.whole(each, resolver))
                        : each)
                .toList();
        facts = facts.withTree(Tree.of(namespaces));
        // What the base cannot finish, or always warns of, is no difference either.
        planned = ofTheBase.next();
        Report common = previewAll(TakeBack.EVERYTHING).and(ruleProblems(base));
        replaceRules(head);
        planned = ofTheBase.next();
        return previewAll(takeBack).and(ruleProblems(base)).without(common);
    }

    private Report previewAll(TakeBack takeBack) throws InterruptedException {
        return preview(new TreeWalk(facts, resolver, takeBack, true, namespaces));
    }

    /** Judges every namespace as if all rules were enforced, and calls {@code progress} once for each. Writes nothing. */
    public final ComplianceReport judge(Runnable progress) throws InterruptedException {
        Rehearsal rehearsal = rehearsal();
        Map<String, CachedNamespace> chosen = namespaces.stream()
                .filter(namespace -> !namespace.terminating())
                .collect(Collectors.toMap(CachedNamespace::name, namespace -> namespace));
        Map<String, List<RuleResult>> byNamespace = new ConcurrentSkipListMap<>();
        Map<String, String> failed = Batch.run(chosen.keySet(), READERS, metrics, name -> {
            Namespace namespace = TreeWalk.whole(requireNonNull(chosen.get(name)), resolver);
            List<RuleResult> own =
                    new ArrayList<>(Compliance.of(rehearsal.of(namespace), rehearsal.unmetToday(namespace)));
            judgePods(namespace).ifPresent(own::add);
            byNamespace.put(name, own);
            progress.run();
        });
        failed.forEach((name, why) ->
                byNamespace.put(name, List.of(RuleResult.failed(name, "", Problem.of(Reason.UNREADABLE, why)))));
        List<RuleResult> results = new ArrayList<>();
        for (Problem problem : RuleWarnings.of(facts)) {
            if (problem.reason().isBlocking()) {
                results.add(RuleResult.failed("", String.valueOf(problem.rule()), problem));
            }
        }
        byNamespace.values().forEach(results::addAll);
        Forest forest = Forest.of(facts.settings().hasTrees() ? namespaces : List.of(), facts.tree(), treeObjects());
        return new ComplianceReport(chosen.size(), results, facts.rules(), forest, facts.now());
    }

    /** From here on, as if the rules were exactly these. */
    public final void replaceRules(RuleSet rules) {
        facts = facts.withRules(rules, facts.now());
    }

    /** Explains a namespace as if it also had these labels and, if it does not exist, this creator. */
    public final Explanation explain(String name, Map<String, String> labels, String creator, TakeBack takeBack)
            throws InterruptedException {
        if (facts.settings().excludes(name)) {
            throw new UserError(
                    "namespace " + name + " is excluded, so no rule applies to it and nsmith never touches it");
        }
        CachedNamespace cached = facts.tree().get(name);
        Namespace found =
                cached == null ? Namespace.named(name, Map.of()).withNameLabel() : TreeWalk.whole(cached, resolver);
        Map<Key, String> keys = new HashMap<>(found.keys());
        labels.forEach((key, value) -> keys.put(Key.label(key), value));
        PlanInput input = PlanInput.stored(found.withKeys(keys));
        boolean exists = !found.resourceVersion().isEmpty();
        // What is planned for its ancestors may be what it copies.
        List<CachedNamespace> lineage = new ArrayList<>();
        for (String above : facts.positionOf(input.namespace()).ancestors()) {
            Optional.ofNullable(facts.tree().get(above)).ifPresent(lineage::add);
        }
        if (exists) {
            lineage.add(input.namespace());
        }
        TreeWalk walk = new TreeWalk(facts, resolver, takeBack, true, lineage);
        Report report = preview(walk);
        Plan plan = walk.planBelowAncestors(exists ? input : input.createdBy(creator));
        NamespaceResult pending = exists
                ? report.of(name)
                : NamespaceResult.nothing(name).and(plan.changes(), List.of(), plan.problems());
        return new Explanation(
                plan,
                facts.rules(),
                objectsOf(plan),
                pending,
                treeObjects(),
                facts.rules().audited().isEmpty() ? null : rehearsal().of(exists ? input.namespace() : plan.after()));
    }

    /** What is wrong with the rules' resources. Throws a {@link UserError} for what would be refused, unless it is stored or in the base. */
    abstract List<Problem> ruleProblems(RuleSet base);

    abstract Rehearsal rehearsal();

    Optional<RuleResult> judgePods(Namespace namespace) {
        return Optional.empty();
    }

    TreeObjects treeObjects() {
        return TreeObjects.NONE;
    }

    abstract Report preview(TreeWalk walk) throws InterruptedException;

    abstract List<DesiredObject> objectsOf(Plan plan);
}
