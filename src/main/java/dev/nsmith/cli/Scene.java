package dev.nsmith.cli;

import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.reconcile.Outcomes;
import dev.nsmith.report.Report;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.util.Subscription;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a command that runs once works on: a cluster, or a file that stands in for one. */
abstract class Scene implements Subscription {
    private Facts facts;
    private final List<Namespace> namespaces;

    Scene(Facts facts, List<Namespace> namespaces) {
        this.facts = facts;
        this.namespaces = namespaces;
    }

    final Facts facts() {
        return facts;
    }

    /** All but the excluded ones. */
    final List<Namespace> namespaces() {
        return namespaces;
    }

    final void useRules(RuleSet rules) {
        facts = new Facts(facts.settings(), facts.installation(), rules, facts.tree(), facts.rancher(), facts.now());
    }

    /** Lists what a backfill of these namespaces would do, with the warnings that only a plan gives. Writes nothing. */
    abstract Report preview(List<Namespace> chosen, TakeBack takeBack) throws InterruptedException;

    /** The objects that a planned namespace should have. */
    abstract List<DesiredObject> wanted(Plan plan);

    final Report report(List<Namespace> chosen, Outcomes outcomes, List<Problem> general) {
        Stream<Problem> invalid = new TreeMap<>(facts.rules().invalid())
                .entrySet().stream()
                        .map(rule -> new Problem(
                                Reason.INVALID,
                                rule.getKey(),
                                "not applied, and nothing taken back: " + rule.getValue()));
        return new Report(
                chosen.size(),
                outcomes.sorted(),
                Stream.concat(invalid, general.stream()).toList());
    }
}
