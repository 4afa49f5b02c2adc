package dev.nsmith.engine.leader;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.engine.ReadyCondition;
import dev.nsmith.engine.sync.AuditResult;
import dev.nsmith.engine.sync.Memory;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A NamespaceRule's status. */
record RuleStatus(Tally tally, boolean audited, ReadyCondition condition) {
    /** What the namespaces add up to for one rule. */
    static final class Tally {
        int matched;
        int wouldChange;
        final Map<String, List<Problem>> problems = new TreeMap<>();

        /** By rule. */
        static Map<String, Tally> of(Collection<Memory> namespaces) {
            Map<String, Tally> tallies = new HashMap<>();
            Function<String, Tally> of = rule -> tallies.computeIfAbsent(rule, unused -> new Tally());
            namespaces.stream()
                    .flatMap(memory -> Stream.ofNullable(memory.findings))
                    .forEach(found -> {
                        found.rules().forEach(rule -> of.apply(rule).matched++);
                        for (AuditResult audit : found.audits()) {
                            of.apply(audit.rule()).matched += audit.matches() ? 1 : 0;
                            of.apply(audit.rule()).wouldChange += audit.wouldChange() ? 1 : 0;
                        }
                        Stream.concat(
                                        found.problems(),
                                        found.audits().stream().flatMap(audit -> audit.unmet().stream()))
                                .filter(problem -> problem.rule() != null)
                                .forEach(problem -> of.apply(problem.rule())
                                        .problems
                                        .computeIfAbsent(found.namespace().name(), unused -> new ArrayList<>())
                                        .add(problem));
                    });
            return tallies;
        }
    }

    static RuleStatus invalid(String why, boolean mayPass) {
        return new RuleStatus(new Tally(), false, new ReadyCondition(false, Reason.INVALID.toString(), why, !mayPass));
    }

    /** The status of a valid rule, given what bars it everywhere and what it met in the namespaces. */
    static RuleStatus of(Rule rule, Tally tally, List<Problem> general, Settings settings) {
        boolean audit = rule.mode() == Rule.Mode.AUDIT;
        String note = RuleLint.excluded(rule, settings).map(why -> "; " + why).orElse("");
        Optional<Map.Entry<String, Problem>> worst = tally.problems.entrySet().stream()
                .flatMap(each -> each.getValue().stream().map(problem -> Map.entry(each.getKey(), problem)))
                .min(Comparator.comparing(each -> each.getValue().reason().isBlocking()
                        ? 0
                        : each.getValue().reason() == Reason.PRUNE_PENDING ? 1 : 2));
        boolean ready = general.isEmpty()
                && worst.filter(each -> each.getValue().reason().isBlocking()).isEmpty();
        // A manifest that is refused in every namespace has a typo. In one namespace, the cause may pass.
        boolean stalled = general.isEmpty()
                ? worst.filter(each -> each.getValue().reason().needsAnEdit()).isPresent()
                : general.get(0).reason().needsAnEdit() || general.get(0).reason() == Reason.PROVISIONING_FAILED;
        String reason = audit ? "Audit" : "Applied";
        String message = "matches " + Text.count(tally.matched, "namespace")
                + (audit ? "; enforcing it would change or refuse " + tally.wouldChange : "");
        if (!general.isEmpty()) {
            reason = general.get(0).reason().toString();
            message = general.stream().map(Problem::message).collect(Collectors.joining("; "));
        } else if (worst.isPresent()) {
            reason = ready
                    ? audit ? reason : "AppliedWithWarnings"
                    : worst.get().getValue().reason().toString();
            message = (audit ? message + "; " : "") + "namespace " + worst.get().getKey() + ": "
                    + Text.shorten(worst.get().getValue().message(), ReadyCondition.MAX_MESSAGE / 2) + "; problems in "
                    + Text.count(tally.problems.size(), "namespace");
        }
        return new RuleStatus(tally, audit, new ReadyCondition(ready, reason, message + note, stalled));
    }

    /** Equal to the present status if nothing has changed. */
    ObjectNode toJson(long generation, JsonNode present, Instant now) {
        ObjectNode json = Json.object().put("matchedNamespaces", tally.matched);
        if (audited) {
            json.put("wouldChange", tally.wouldChange);
        }
        tally.problems.values().stream()
                .flatMap(each -> each.stream()
                        .map(problem -> problem.reason().toString())
                        .distinct())
                .forEach(word -> json.withObjectProperty("problems")
                        .put(word, json.path("problems").path(word).asInt() + 1));
        return condition.into(json, generation, present, now);
    }
}
