package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans a namespace. What a pass leaves unrecorded becomes the users' own, and can change which rules match, so
 * passes repeat until one changes nothing. Planning a planned namespace therefore changes nothing either.
 */
public final class Planner {
    /** A chain of rules that each select on a later one's key needs a pass for each link. */
    static final int MAX_PASSES = 12;

    private final PlanInput original;
    private final @Nullable DefaultParent parent;
    private final Position position;
    private final Facts facts;
    private final TakeBack takeBack;
    private final Map<Key, Write> renamed = new HashMap<>(0);
    private final Set<Rule> requiring = new TreeSet<>(Comparator.comparing(Rule::name));

    private Planner(
            PlanInput original, @Nullable DefaultParent parent, Position position, Facts facts, TakeBack takeBack) {
        this.position = position;
        this.original = original;
        this.parent = parent;
        this.facts = facts;
        this.takeBack = takeBack;
    }

    public static Plan plan(PlanInput input, Facts facts, TakeBack takeBack) {
        // A record that cannot be read might have spoken for anything.
        TakeBack permitted = input.record().isUnreadable() ? TakeBack.NOTHING : takeBack;
        DefaultParent parent = DefaultParent.of(input, facts, permitted);
        Plan plan = under(parent, input, facts, permitted);
        if (parent == null
                || (parent.write() == null && !input.joins())
                || plan.changes().isEmpty()) {
            return plan;
        }
        // What the plan leaves unrecorded, such as a renamed key, can change which parent the rules give.
        DefaultParent later = DefaultParent.of(input.next(plan.after()), facts, permitted);
        return later == null || Objects.equals(later.write(), parent.write())
                ? plan
                : under(later, input, facts, permitted);
    }

    private static Plan under(@Nullable DefaultParent parent, PlanInput input, Facts facts, TakeBack takeBack) {
        PlanInput placed = parent == null ? input : parent.applyTo(input);
        PlanInput first =
                parent == null && !facts.rules().givesParents() ? placed : placed.freezing(List.of(Keys.PARENT));
        return new Planner(input, parent, facts.positionOf(placed.namespace()), facts, takeBack)
                .plan(first, Rewrites.NONE);
    }

    private Plan plan(PlanInput sent, Rewrites rewrites) {
        PlanInput input = rewrites.applyTo(sent);
        List<Pass> passes = repeat(input, Set.of());
        // Suspend only the rules that keep changing things: the others may be the cluster's security settings.
        Set<String> suspended = new TreeSet<>();
        while (!last(passes).settled() && suspended.addAll(restless(passes))) {
            passes = repeat(input, suspended);
        }
        Renames.requiringIn(passes).forEach(requiring::add);
        Map<Key, Write> copies = Renames.in(passes, renamed.keySet());
        if (!copies.isEmpty()) {
            renamed.putAll(copies);
            return plan(
                    sent.bringing(
                            copies.keySet(),
                            key -> requireNonNull(copies.get(key)).value()),
                    Rewrites.NONE);
        }
        Set<Key> undone = Rewrites.undoneIn(passes, input.edited()).keySet();
        if (!undone.isEmpty()) {
            // The request's values went with the overrides. They return, unless that sets the overrides off again.
            PlanInput result = input.next(last(passes).after());
            Function<Set<Key>, List<Pass>> resend =
                    keys -> repeat(result.bringing(keys, input.namespace()::get), suspended);
            List<Pass> again = resend.apply(undone);
            Map<Key, Write> rewritten = Rewrites.causesAmong(Rewrites.undoneIn(again, undone), resend);
            if (!rewritten.isEmpty()) {
                return plan(sent, rewrites.and(rewritten));
            }
            passes.addAll(last(again).settled() ? again : List.of());
        }
        return toPlan(passes, suspended, rewrites);
    }

    private List<Pass> repeat(PlanInput input, Set<String> suspended) {
        Managed stored = stored();
        Function<PlanInput, Pass> run = next -> Pass.run(next, position, facts, takeBack, stored, suspended);
        List<Pass> passes = new ArrayList<>(List.of(AnnotationBudget.fit(input, run)));
        while (!last(passes).settled() && passes.size() < MAX_PASSES) {
            passes.add(AnnotationBudget.fit(input.next(last(passes).after()), run));
        }
        return passes;
    }

    /** What the rules had here before this plan. */
    private Managed stored() {
        // A request that changes a Pod Security label has made its claim lapse.
        Managed stored = original.edited().stream().anyMatch(key -> PodSecurity.restricts(key, ""))
                ? original.record().asStored(original.namespace().name())
                : original.record().managed();
        if (parent != null && parent.stillMatches()) {
            stored = stored.withoutClaimsOn(Set.of(Keys.PARENT));
        }
        return renamed.isEmpty() ? stored : stored.withoutClaimsOn(renamed.keySet());
    }

    /** The rules that were still changing keys in the later passes. */
    private static Set<String> restless(List<Pass> passes) {
        return passes.subList(MAX_PASSES / 2, passes.size()).stream()
                .flatMap(pass -> pass.changedKeys().stream()
                        .map(key -> pass.reasonFor(key).owner()))
                .filter(Owner::isRule)
                .map(Owner::name)
                .collect(Collectors.toSet());
    }

    private Plan toPlan(List<Pass> passes, Set<String> suspended, Rewrites rewrites) {
        PlanInput input = original;
        Pass last = last(passes);
        Map<Key, Write> reasons = new TreeMap<>();
        for (Pass pass : passes) {
            for (Key key : pass.changedKeys()) {
                reasons.put(key, pass.reasonFor(key));
            }
        }
        // To the passes, these values were the request's.
        for (Map<Key, Write> brought : List.of(renamed, rewrites.writes())) {
            brought.forEach((key, write) -> reasons.merge(
                    key,
                    write,
                    (later, unused) ->
                            Objects.equals(write.value(), last.after().get(key)) ? write : later));
        }
        Map<Key, List<Write>> writes = parent == null
                ? last.trace().writes()
                : new HashMap<>(last.trace().writes());
        if (parent != null) {
            Claim claim = input.record().managed().claims().get(Keys.PARENT);
            Write write = parent.write();
            reasons.put(
                    Keys.PARENT,
                    write != null
                            ? write
                            : new Write(
                                    Write.Cause.TAKEN_BACK, claim == null ? Owner.NSMITH : claim.owner(), null, false));
            reasons.put(Keys.RECORD, Write.RECORD);
            writes.compute(Keys.PARENT, (key, none) -> write == null ? null : List.of(write));
        }
        List<Change> changes = new ArrayList<>();
        for (Map.Entry<Key, Write> entry : reasons.entrySet()) {
            Change change = new Change(
                    entry.getKey(),
                    input.namespace().get(entry.getKey()),
                    last.after().get(entry.getKey()),
                    entry.getValue());
            if (!Objects.equals(change.from(), change.to())) {
                changes.add(change);
            }
        }

        Set<Problem> problems = new LinkedHashSet<>(last.problems());
        problems.addAll(parent == null ? List.of() : parent.problems());
        Set<Key> cramped = new HashSet<>();
        // To a later pass, a key that could not be recorded looks like the users' own.
        for (Pass pass : passes) {
            cramped.addAll(pass.trace().cramped());
            for (Problem problem : pass.problems()) {
                if (problem.equals(AnnotationBudget.UNRECORDED) || problem.reason() == Reason.NOT_RECORDED) {
                    problems.add(problem);
                }
            }
        }
        suspended.forEach(rule -> problems.add(new Problem(
                Reason.NEVER_SETTLES,
                rule,
                "not applied: rules " + suspended + " would keep changing what they select on")));
        if (StoredRecord.State.NEWER == input.record().state()) {
            problems.add(Problem.of(
                    Reason.UNREADABLE_RECORD,
                    "the record is a later nsmith's, so nothing is recorded or taken back; upgrade"));
        } else if (input.record().isUnreadable()) {
            problems.add(Problem.of(
                    Reason.UNREADABLE_RECORD, "the record was garbled, so nothing that it listed is taken back"));
        }

        // A rule that ends its own match must not lose its requirements by that.
        List<Placeholders> ended = requiring.stream()
                .filter(rule -> !last.trace().matched().contains(rule))
                .map(rule -> new Placeholders(rule, last.draft()))
                .toList();
        Trace trace = last.trace().amended(cramped, writes, ended);
        trace.unmet().forEach(unmet -> problems.add(unmet.toProblem()));
        return new Plan(
                last.after(),
                changes,
                position,
                last.managed(),
                last.objects(),
                List.copyOf(problems),
                trace,
                input,
                facts,
                takeBack);
    }

    private static Pass last(List<Pass> passes) {
        return passes.get(passes.size() - 1);
    }
}
