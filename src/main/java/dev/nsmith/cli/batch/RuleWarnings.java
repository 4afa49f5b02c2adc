package dev.nsmith.cli.batch;

import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.sync.ManifestCheck;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** What a plan says of the rules themselves, whatever the namespaces. */
final class RuleWarnings {
    private static final Duration TIME_TO_TRY = Duration.ofMinutes(1);

    private RuleWarnings() {}

    static List<Problem> of(Facts facts) {
        List<Problem> problems = new ArrayList<>();
        RuleSet rules = facts.rules();
        new TreeMap<>(rules.invalid())
                .forEach((rule, why) ->
                        problems.add(new Problem(Reason.INVALID, rule, "not applied, and nothing taken back: " + why)));
        String audit = "it is in Audit mode, so it changes nothing; nsmith report shows what enforcing it would do";
        rules.audited().forEach(rule -> problems.add(new Problem(Reason.AUDIT, rule.name(), audit)));
        for (Rule rule : rules.all()) {
            RuleLint.excluded(rule, facts.settings())
                    .ifPresent(why -> problems.add(new Problem(Reason.EXCLUDED, rule.name(), why)));
        }
        for (Rule rule : rules.all()) {
            RuleLint.featuresOff(rule, facts.settings())
                    .forEach(finding -> problems.add(new Problem(Reason.FEATURE_OFF, rule.name(), finding.describe())));
        }
        return problems;
    }

    /** Throws a {@link UserError} for what {@code kubectl apply} would refuse. A rule that is accepted already only warns. */
    static List<Problem> fromDryRuns(
            Cluster cluster, Facts facts, List<RuleSet> accepted, ManifestCheck.Account account) {
        List<Problem> problems = new ArrayList<>();
        List<String> errors = new ArrayList<>();

        for (Rule rule : facts.rules().all()) {
            ManifestCheck tried = new ManifestCheck(cluster, facts.settings(), rule, account, TIME_TO_TRY);
            tried.warnings.forEach(
                    (finding, reason) -> problems.add(new Problem(reason, rule.name(), finding.describe())));
            for (Finding error : tried.errors) {
                if (accepted.stream()
                        .flatMap(rules -> rules.all().stream())
                        .anyMatch(old -> old.name().equals(rule.name())
                                && old.resources().equals(rule.resources()))) {
                    problems.add(new Problem(Reason.PROVISIONING_FAILED, rule.name(), error.describe()));
                } else {
                    errors.add("rule " + rule.name() + ": " + error.describe());
                }
            }
        }
        if (!errors.isEmpty()) {
            throw new UserError("the API server refuses " + Text.count(errors.size(), "resource") + ":\n"
                    + String.join("\n", errors));
        }
        return problems;
    }
}
