package dev.nsmith.cli.batch;

import static java.util.Objects.requireNonNull;

import dev.nsmith.cli.report.NamespaceResult;
import dev.nsmith.cli.report.Report;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.sync.SyncResult;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Batch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over some namespaces, and its report. Parents come first, so that children inherit what is planned. */
final class TreeWalk {
    private final Facts facts;
    private final Resolver resolver;
    private final TakeBack takeBack;
    private final boolean joins;
    private final Map<String, CachedNamespace> chosen = new TreeMap<>();
    private final Map<String, CachedNamespace> planned = new ConcurrentHashMap<>();
    private final Map<String, NamespaceResult> results = new ConcurrentHashMap<>();

    TreeWalk(
            Facts facts,
            Resolver resolver,
            TakeBack takeBack,
            boolean joins,
            List<? extends CachedNamespace> namespaces) {
        this.joins = joins;
        this.resolver = resolver;
        this.facts = facts.withTree(facts.tree()
                .withLookup(name -> planned.getOrDefault(name, facts.tree().get(name))));
        this.takeBack = takeBack;
        namespaces.forEach(namespace -> chosen.put(namespace.name(), namespace));
    }

    /** Calls the job with each namespace's plan, and again after an {@link ApiException} that may pass. */
    void run(int threads, Metrics metrics, Consumer<Plan> job) throws InterruptedException {
        for (List<String> level : levels()) {
            Batch.run(level, threads, metrics, name -> job.accept(plan(chosen.get(name))))
                    .forEach(this::fail);
        }
    }

    /** By rule, the namespaces that no longer match it. */
    Map<String, Integer> countDepartures() {
        Map<String, Integer> counts = new HashMap<>();
        for (String name : levels().stream().flatMap(List::stream).toList()) {
            Plan plan = plan(chosen.get(name));
            remember(plan);
            plan.trace().left().stream()
                    .filter(rule -> !plan.showsMove() && !plan.trace().isExempt(rule))
                    .forEach(rule -> counts.merge(rule.name(), 1, Integer::sum));
        }
        return counts;
    }

    /** The namespaces that rules name as sources come before all others, with their ancestors. */
    private Collection<List<String>> levels() {
        Set<String> first = facts.rules().rules().stream()
                .flatMap(rule -> facts.settings().sourcesOf(rule).stream())
                .flatMap(source ->
                        Stream.ofNullable(chosen.get(source.input().selection().namespace())))
                .flatMap(source ->
                        Stream.concat(Stream.of(source.name()), facts.positionOf(source).ancestors().stream()))
                .collect(Collectors.toSet());
        return chosen.values().stream()
                .filter(namespace -> !namespace.terminating())
                .collect(Collectors.groupingBy(
                        namespace -> facts.positionOf(namespace).ancestors().size()
                                - (first.contains(namespace.name()) ? 2 * Position.MAX_DEPTH : 0),
                        TreeMap::new,
                        Collectors.mapping(CachedNamespace::name, Collectors.toList())))
                .values();
    }

    private void remember(Plan plan) {
        if (facts.tree().hasChildren(plan.after().name())) {
            planned.put(plan.after().name(), plan.after());
        }
    }

    Plan planBelowAncestors(PlanInput input) {
        Position position = facts.positionOf(input.namespace());
        for (int i = position.ancestors().size() - 1; position.isMember() && i >= 0; i--) {
            String above = position.ancestors().get(i);
            planned.put(above, plan(facts.tree().get(above)).after());
        }
        return Planner.plan(input.joining(joins), facts, takeBack);
    }

    /** Throws an {@link ApiException} that is worth another try. */
    static Namespace whole(CachedNamespace namespace, Resolver resolver) {
        return resolver.whole(namespace)
                .orElseThrow(() ->
                        new ApiException(503, "cannot read the large namespace " + namespace.name() + " in time"));
    }

    private Plan plan(@Nullable CachedNamespace cached) {
        Namespace namespace = whole(requireNonNull(cached), resolver);
        return Planner.plan(
                PlanInput.stored(namespace).joining(joins), resolver.withParentOf(namespace, facts), takeBack);
    }

    boolean includes(String namespace) {
        return chosen.containsKey(namespace);
    }

    /** Notes what a sync of this plan did, or would do. */
    void add(Plan plan, SyncResult result) {
        remember(plan);
        List<Problem> problems = new ArrayList<>(plan.problems());
        for (Owner owner : plan.managed().owners()) {
            if (plan.facts().isAbsent(owner) && !plan.releases().test(owner)) {
                problems.add(owner.problem(
                        Reason.RULE_ABSENT,
                        "it is not among these rules, so what it added stays; --prune takes that back"));
            }
        }
        for (Problem problem : result.problems) {
            if (!problems.contains(problem)) {
                problems.add(problem);
            }
        }
        if (!result.changes.isEmpty() || !result.objects.isEmpty() || !problems.isEmpty()) {
            update(plan.after().name(), old -> old.and(result.changes, result.objects, problems));
        }
    }

    void add(ObjectChange change) {
        update(change.namespace(), old -> old.and(List.of(), List.of(change), List.of()));
    }

    void fail(String namespace, String why) {
        update(namespace, old -> old.failed(why));
    }

    Report report(List<Problem> general) {
        return new Report(
                chosen.size(),
                List.copyOf(new TreeMap<>(results).values()),
                Stream.concat(RuleWarnings.of(facts).stream(), general.stream()).toList());
    }

    private void update(String namespace, UnaryOperator<NamespaceResult> update) {
        results.compute(namespace, (name, old) -> update.apply(old == null ? NamespaceResult.nothing(name) : old));
    }
}
