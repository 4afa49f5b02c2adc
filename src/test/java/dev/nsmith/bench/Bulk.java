package dev.nsmith.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.bench.Scorecard.Target;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The measures that need many stored namespaces. */
record Bulk(Testbed testbed, Fleet fleet, int namespaces, Scorecard card) {
    /** Grows the fleet in two steps, so it must come before the other measures. */
    void backfill(int rounds) throws InterruptedException {
        fleet.growTo(namespaces / 10);
        List<Double> tenth = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            tenth.add(fleet.backfill());
        }
        fleet.growTo(namespaces);
        for (int round = 0; round < rounds; round++) {
            double bare = fleet.patchBare();
            double backfill = fleet.backfill();
            card.add("Bare patch loop, s", bare);
            card.add("`backfill`, s", backfill);
            card.add("`backfill`, times the bare loop", backfill / bare, Target.atMost(1.5));
            card.add("`backfill`, times that of a tenth as many", backfill / tenth.get(round), Target.atMost(11));
        }
    }

    /** Times {@code plan}, because the writes of {@code backfill} would hide what rules cost. */
    void rules(int rounds) throws InterruptedException {
        fleet.growTo(namespaces);
        for (int round = 0; round < rounds; round++) {
            double few = plan(Workload.RULES);
            card.add("`plan` with 20 rules, s", few);
            card.add("`plan` with 200 rules, times that", plan(10 * Workload.RULES) / few, Target.atMost(11));
        }
    }

    void serve(int rounds) throws IOException, InterruptedException {
        fleet.growTo(namespaces);
        for (int round = 0; round < rounds; round++) {
            try (Serving serve = Serving.start(testbed.cluster())) {
                addUpToTenThousand("Start to Ready, s", serve.secondsToReady(), 10);
                long start = System.nanoTime();
                String value = fleet.changeRule();
                card.add("Applying a rule that changes all, s", (System.nanoTime() - start) / 1e9, Target.atMost(2.5));
                awaitRuleStatus(serve);
                card.add("`serve` relabels all, s", (System.nanoTime() - start) / 1e9);
                serve.process().waitUntil("every namespace to be relabelled", () -> fleet.allHave(value));
                addUpToTenThousand("Peak resident memory of that, MiB", serve.peakMebibytes(), 200);
            }
        }
    }

    /** These targets are for 10,000 namespaces, and say nothing of more. */
    private void addUpToTenThousand(String measure, double value, double limit) {
        if (namespaces <= 10_000) {
            card.add(measure, value, Target.atMost(limit));
        } else {
            card.add(measure, value);
        }
    }

    /** The leader reports on a rule once it has applied it. Listing namespaces instead would slow the API server. */
    private void awaitRuleStatus(Serving serve) throws InterruptedException {
        for (int poll = 0; poll < 300 + namespaces / 20 && serve.process().isAlive(); poll++) {
            JsonNode rule = testbed.cluster().api().get(Api.RULES + "/rule-0");
            if (rule.at("/status/observedGeneration").equals(rule.at("/metadata/generation"))) {
                return;
            }
            TimeUnit.MILLISECONDS.sleep(200);
        }
        throw new IllegalStateException("serve did not apply the rule. Its log ends:\n"
                + serve.process().logTail());
    }

    private double plan(int rules) {
        String file = testbed.cluster()
                .file(
                        "rules.yaml",
                        Workload.rules(rules, "planned").stream()
                                .map(JsonNode::toString)
                                .collect(Collectors.joining("\n---\n", "---\n", "\n")));
        long start = System.nanoTime();
        Result plan = testbed.cluster().nsmith("plan", "--all", "--rules", file).run();
        double seconds = (System.nanoTime() - start) / 1e9;
        if (plan.exitCode() != 1 || !plan.out().contains("team-" + (fleet.size() - 1))) {
            throw new IllegalStateException("plan did not list the changes: " + plan.err());
        }
        return seconds;
    }
}
