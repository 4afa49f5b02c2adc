package dev.nsmith.reconcile;

import static java.util.Objects.requireNonNull;

import dev.nsmith.cluster.ApiException;
import dev.nsmith.controller.Batch;
import dev.nsmith.hierarchy.Position;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.PlanInput;
import dev.nsmith.plan.Planner;
import dev.nsmith.plan.TakeBack;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One pass over namespaces, for {@code plan} and {@code backfill}. Parents come first, so that children inherit what is planned. */
public final class Sweep {
    /** The cluster's side of a pass. */
    public interface Hands {
        /** Adds to the outcome what happens to one namespace, and may throw an {@link ApiException}. */
        void visit(Plan plan, Outcomes outcomes);

        /** The namespace as it is now, for a second try; empty if it is gone. */
        Optional<Namespace> reread(Namespace namespace);
    }

    private final Facts facts;
    private final TakeBack takeBack;
    private final Map<String, Namespace> planned = new ConcurrentHashMap<>();

    public Sweep(Facts facts, TakeBack takeBack) {
        this.facts = facts.withTree(facts.tree()
                .withLookup(name -> planned.getOrDefault(name, facts.tree().get(name))));
        this.takeBack = takeBack;
    }

    /** Calls {@code progress} once for each namespace. */
    public Outcomes run(List<Namespace> namespaces, Hands hands, int threads, Metrics metrics, Runnable progress)
            throws InterruptedException {
        Outcomes outcomes = new Outcomes();
        Set<String> tried = ConcurrentHashMap.newKeySet();
        SortedMap<Integer, Map<String, Namespace>> levels = new TreeMap<>();
        for (Namespace namespace : namespaces) {
            levels.computeIfAbsent(facts.positionOf(namespace).ancestors().size(), unused -> new TreeMap<>())
                    .put(namespace.name(), namespace);
        }
        for (Map<String, Namespace> level : levels.values()) {
            Batch.run(level.keySet(), threads, metrics, name -> {
                        Namespace listed = requireNonNull(level.get(name));
                        boolean firstTry = tried.add(name);
                        if (firstTry) {
                            progress.run();
                        }
                        (firstTry ? Optional.of(listed) : hands.reread(listed))
                                .filter(namespace -> !namespace.terminating())
                                .ifPresent(namespace -> visitUnlessMoved(listed, namespace, hands, outcomes));
                    })
                    .forEach((name, why) -> outcomes.update(name, outcome -> outcome.failed(why)));
        }
        return outcomes;
    }

    /** Its new ancestors may be unknown to this pass, which would then take it for an orphan. */
    private void visitUnlessMoved(Namespace listed, Namespace now, Hands hands, Outcomes outcomes) {
        if (Objects.equals(Position.declaredParent(listed), Position.declaredParent(now))) {
            visit(now, hands, outcomes);
        } else {
            outcomes.update(now.name(), outcome -> outcome.failed("it was moved during the pass; run again"));
        }
    }

    /** The plan that a pass would make for one namespace, once it had planned the ancestors. */
    public Plan planOne(PlanInput input) {
        List<Namespace> ancestors = ancestorsOf(input.namespace());
        for (int i = ancestors.size() - 1; i >= 0; i--) {
            Plan above = Planner.plan(PlanInput.stored(ancestors.get(i)), facts, takeBack);
            planned.put(above.after().name(), above.after());
        }
        return Planner.plan(input, facts, takeBack);
    }

    /** Nearest first; none for an orphan, which inherits nothing. */
    public List<Namespace> ancestorsOf(Namespace namespace) {
        Position position = facts.positionOf(namespace);
        return position.isMember()
                ? position.ancestors().stream()
                        .flatMap(name -> Stream.ofNullable(facts.tree().get(name)))
                        .toList()
                : List.of();
    }

    private void visit(Namespace namespace, Hands hands, Outcomes outcomes) {
        Plan plan = Planner.plan(PlanInput.stored(namespace), facts, takeBack);
        if (!facts.tree().isLeaf(namespace.name())) {
            planned.put(namespace.name(), plan.after());
        }
        Stream<Problem> kept = plan.managed().owners().stream()
                .filter(owner -> facts.isAbsent(owner) && !plan.releases().test(owner))
                .map(owner -> owner.problem(
                        Reason.RULE_ABSENT,
                        "it is not among these rules, so what it added stays; --prune takes that back"));
        outcomes.warn(
                namespace.name(), Stream.concat(plan.problems().stream(), kept).toList());
        hands.visit(plan, outcomes);
    }
}
