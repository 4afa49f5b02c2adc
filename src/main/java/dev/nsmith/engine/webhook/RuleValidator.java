package dev.nsmith.engine.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Impact;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.ParsedRule;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.source.ClusterRules;
import dev.nsmith.engine.sync.ManifestCheck;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Answers {@code /validate}: refuses a faulty NamespaceRule at {@code kubectl apply}, and warns of what a change costs.
 *
 * @param takeBackAfter how long a take-back waits
 */
public record RuleValidator(Cluster cluster, Caches caches, RuleSource rules, Duration takeBackAfter)
        implements Endpoint {
    // Together well inside the registration's five seconds.
    private static final Duration TIME_TO_TRY = Duration.ofSeconds(2);
    private static final Duration TIME_TO_COUNT = Duration.ofSeconds(1);

    @Override
    public AdmissionResponse answer(AdmissionRequest review) {
        if (!review.overLimit().isEmpty()) {
            return review.isDelete()
                    ? AdmissionResponse.allow(review)
                    : AdmissionResponse.refuse(review, 413, review.overLimit());
        }
        JsonNode object = review.object();
        JsonNode old = review.oldObject();
        // A rule that got in while nsmith was down must still be open to other edits, such as losing a finalizer.
        if (!review.isAbout(RuleParser.RESOURCE.kind())
                || (old.isObject() && object.path("spec").equals(old.path("spec")))) {
            return AdmissionResponse.allow(review);
        }
        Facts facts = caches.facts(rules.current());
        if (!object.isObject()) {
            String name = Json.name(old);
            return AdmissionResponse.allow(review)
                    .warning(impact(review, facts, name, facts.rules().edited(RuleSet.EMPTY, List.of(name))));
        }
        ParsedRule parsed = facts.settings().parser().parse(object);
        Rule rule = parsed.rule();
        if (rule == null) {
            return refuse(review, parsed.errors()).warning(describe(parsed.warnings().stream()));
        }
        // Its table may have been applied only a moment ago, from the same file.
        RuleSet next = (rule.table().isEmpty() || facts.rules().contains(rule.table()) ? facts.rules() : rules.read())
                .edited(new RuleSet(List.of(rule), Map.of()), List.of());
        ManifestCheck tried = new ManifestCheck(
                cluster,
                facts.settings(),
                next.all().stream()
                        .filter(linked -> linked.name().equals(rule.name()))
                        .findAny()
                        .orElse(rule),
                ManifestCheck.Account.SERVE,
                Collections.min(List.of(TIME_TO_TRY, review.timeLeft())));
        // So that a stored rule with such a fault can still be paused or narrowed.
        boolean alreadyStored = object.at("/spec/resources").equals(old.at("/spec/resources"));
        List<String> doubts = describe(Stream.of(
                        alreadyStored ? tried.errors : List.<Finding>of(),
                        parsed.warnings(),
                        RuleLint.inContext(rule, next, facts.settings()),
                        tried.warnings.keySet())
                .flatMap(Collection::stream));
        return tried.errors.isEmpty() || alreadyStored
                ? AdmissionResponse.allow(review)
                        .warning(Stream.concat(impact(review, facts, rule.name(), next).stream(), doubts.stream())
                                .toList())
                : refuse(review, tried.errors).warning(doubts);
    }

    /** None while the rules in force come from files, since the cluster's then change nothing. */
    private List<String> impact(AdmissionRequest review, Facts facts, String rule, RuleSet next) {
        long deadline = System.nanoTime()
                + Math.min(TIME_TO_COUNT.toNanos(), review.timeLeft().toNanos());
        return rules instanceof ClusterRules
                ? new Impact(facts, caches, rule, next)
                        .warnings(caches.all().toList(), takeBackAfter, () -> deadline - System.nanoTime() > 0)
                : List.of();
    }

    private static AdmissionResponse refuse(AdmissionRequest review, List<Finding> errors) {
        return AdmissionResponse.refuse(review, 400, String.join("; ", describe(errors.stream())));
    }

    private static List<String> describe(Stream<Finding> findings) {
        return findings.map(Finding::describe).toList();
    }
}
