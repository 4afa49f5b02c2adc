package dev.nsmith.core.objects;

import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Unmet;
import dev.nsmith.core.rules.Exemption;
import dev.nsmith.core.rules.Rule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges a namespace by each rule that is for it. The command, its page, the PolicyReports and an audited rule's status all show this. */
public final class Compliance {
    private Compliance() {}

    /** The diff is a {@link Rehearsal}'s. The results are in the order in which the rules apply. */
    public static List<RuleResult> of(Diff diff, List<Unmet> unmetToday) {
        Plan plan = diff.plan();
        Map<String, List<Problem>> problems = Stream.concat(
                        problemsOf(diff), unmetToday.stream().map(Unmet::toProblem))
                .filter(problem -> problem.rule() != null)
                .distinct()
                .collect(Collectors.groupingBy(problem -> String.valueOf(problem.rule())));
        Set<String> applied = new HashSet<>(plan.trace().applied());
        String namespace = plan.after().name();
        List<RuleResult> results = new ArrayList<>();
        for (Rule rule : plan.facts().rules().rules()) {
            List<Problem> own = problems.getOrDefault(rule.name(), List.of());
            if (plan.trace().mismatches().get(rule.name()) instanceof Exemption exemption) {
                results.add(new RuleResult(
                        namespace, rule.name(), RuleResult.Outcome.SKIP, RuleResult.EXCEPTION, exemption.describe()));
            } else if (!own.isEmpty()) {
                results.add(resultOf(namespace, rule.name(), own));
            } else if (applied.contains(rule.name())) {
                results.add(RuleResult.passed(namespace, rule.name()));
            }
        }
        plan.facts().settings().features().forEach(feature -> results.addAll(feature.results(plan)));
        return results;
    }

    /** All that keeps the namespace from being as its rules want it, with what they would change. */
    public static Stream<Problem> problemsOf(Diff diff) {
        List<Problem> problems = new ArrayList<>(diff.plan().problems());
        Change.ofKeys(diff.plan().changes()).forEach(change -> problems.add(problemOf(change)));
        diff.actions().forEach(action -> problemOf(action).ifPresent(problems::add));
        return problems.stream();
    }

    private static Problem problemOf(Change change) {
        String value = change.key().isLabel() ? "=" + change.to() : "";
        String what = change.to() == null ? "remove " + change.key() : "set " + change.key() + value;
        return change.reason().owner().problem(Reason.WOULD_CHANGE, "would " + what);
    }

    private static Optional<Problem> problemOf(ObjectAction action) {
        if (action instanceof ObjectAction.Write write) {
            return Optional.of(write.owner()
                    .problem(Reason.WOULD_CHANGE, "would " + write.change().action() + " " + write.id()));
        }
        if (action instanceof ObjectAction.Read read) {
            return Optional.of(read.owner().problem(Reason.UNREADABLE, "could not read " + read.id()));
        }
        if (action instanceof ObjectAction.Wait wait) {
            String message = "could not list its " + wait.kind().name() + " objects";
            return wait.cache().isKnown()
                    ? Optional.empty()
                    : Optional.of(wait.owner().problem(Reason.UNREADABLE, message));
        }
        return Optional.of(((ObjectAction.Report) action).problem());
    }

    /** Nobody can mend that a creator was not recorded, so that alone is no failure. */
    private static RuleResult resultOf(String namespace, String rule, List<Problem> problems) {
        List<Problem> worstFirst = problems.stream()
                .sorted(Comparator.comparingInt(problem -> switch (problem.reason()) {
                    case REQUIREMENT_NOT_MET -> 0;
                    case WOULD_CHANGE -> 1;
                    case NO_CREATOR -> 3;
                    default -> 2;
                }))
                .toList();
        Reason reason = worstFirst.get(0).reason();
        return new RuleResult(
                namespace,
                rule,
                reason == Reason.NO_CREATOR ? RuleResult.Outcome.SKIP : RuleResult.Outcome.FAIL,
                reason.toString(),
                worstFirst.stream().map(Problem::message).collect(Collectors.joining("; ")));
    }
}
