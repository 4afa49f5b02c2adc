package dev.nsmith.cli.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.model.RuleResult.Outcome;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The result of {@code nsmith report}.
 *
 * @param results by namespace
 */
public record ComplianceReport(int namespaces, List<RuleResult> results, RuleSet rules, Forest forest, Instant time) {
    private static final List<String> COLUMNS = List.of("namespace", "rule", "result", "reason", "message");
    private static final int GROUPS_SHOWN = 20;

    /** How one rule does in all namespaces. */
    record Tally(String rule, String mode, long pass, long fail, long skip) {}

    /** Its fields are those of the JSON. */
    record Totals(int namespaces, long failingNamespaces, long fail, long skip, long pass) {}

    public boolean hasFailures() {
        return count(results, Outcome.FAIL) > 0;
    }

    /** Programs rely on it, so fields are only ever added. */
    public ObjectNode toJson() {
        ObjectNode json = Json.object().set("results", ReportJson.array(results, ComplianceReport::toJson));
        return json.set("totals", Json.tree(totals()));
    }

    /** A spreadsheet would run a cell that starts like a formula, so that gets an apostrophe. */
    public String toCsv() throws JsonProcessingException {
        List<List<String>> rows = new ArrayList<>(List.of(COLUMNS));
        for (RuleResult result : results) {
            ObjectNode row = toJson(result);
            rows.add(COLUMNS.stream()
                    .map(column -> Text.printable(row.path(column).asText()).replaceFirst("^\\s*[-=+@]", "'$0"))
                    .toList());
        }
        return new CsvMapper().writeValueAsString(rows);
    }

    public List<String> toText(Style style, boolean all) {
        List<Tally> tallies = tallies();
        int width = tallies.stream().mapToInt(tally -> tally.rule.length()).reduce(4, Math::max);
        String row = "%-" + width + "s  %-7s  %6s  %6s  %6s";
        List<String> out = new ArrayList<>();
        if (!tallies.isEmpty()) {
            out.add(style.bold(row.formatted("RULE", "MODE", "PASS", "FAIL", "SKIP")));
        }
        tallies.forEach(tally ->
                out.add(style.plain(row.formatted(tally.rule, tally.mode, tally.pass, tally.fail, tally.skip))));
        section("Failed", result -> result.result() == Outcome.FAIL, style, all, out);
        section("Exceptions", ComplianceReport::isException, style, true, out);
        section("Not judged", result -> result.result() == Outcome.SKIP && !isException(result), style, all, out);
        out.addAll(out.isEmpty() ? List.of() : List.of(""));
        Totals sum = totals();
        out.add(style.bold("Report: %s of %s fail. Results: %s pass, %s fail, %s skip."
                .formatted(sum.failingNamespaces, Text.count(namespaces, "namespace"), sum.pass, sum.fail, sum.skip)));
        return out;
    }

    Totals totals() {
        long failing = results.stream()
                .filter(result ->
                        result.result() == Outcome.FAIL && !result.namespace().isEmpty())
                .map(RuleResult::namespace)
                .distinct()
                .count();
        return new Totals(
                namespaces,
                failing,
                count(results, Outcome.FAIL),
                count(results, Outcome.SKIP),
                count(results, Outcome.PASS));
    }

    /** By name, also for the rules that are for no namespace. */
    List<Tally> tallies() {
        Map<String, List<RuleResult>> byRule =
                results.stream().collect(Collectors.groupingBy(RuleResult::rule, TreeMap::new, Collectors.toList()));
        rules.all().forEach(rule -> byRule.putIfAbsent(rule.name(), List.of()));
        List<Tally> tallies = new ArrayList<>();
        byRule.forEach((rule, own) -> tallies.add(new Tally(
                rule, modeOf(rule), count(own, Outcome.PASS), count(own, Outcome.FAIL), count(own, Outcome.SKIP))));
        return tallies;
    }

    private String modeOf(String rule) {
        if (rules.isAudited(rule)) {
            return "Audit";
        }
        if (rules.isValid(rule)) {
            return "Enforce";
        }
        return rules.contains(rule) ? "Invalid" : "";
    }

    static boolean isException(RuleResult result) {
        return result.reason().equals(RuleResult.EXCEPTION);
    }

    static ObjectNode toJson(RuleResult result) {
        return Json.object()
                .put("namespace", result.namespace())
                .put("rule", result.rule())
                .put("result", result.result().toString())
                .put("reason", result.reason())
                .put("message", result.message());
    }

    /** Each rule has its own limit, so that one with many messages hides no other. */
    private void section(String title, Predicate<RuleResult> wanted, Style style, boolean all, List<String> out) {
        Map<String, Map<String, List<String>>> byRule = new TreeMap<>();
        for (RuleResult result : results.stream().filter(wanted).toList()) {
            byRule.computeIfAbsent(result.rule(), unused -> new LinkedHashMap<>())
                    .computeIfAbsent(result.message(), unused -> new ArrayList<>())
                    .add(result.namespace());
        }
        out.addAll(byRule.isEmpty() ? List.of() : List.of("", style.bold(title + ":")));
        int shown = all ? Integer.MAX_VALUE : Math.max(3, GROUPS_SHOWN / Math.max(1, byRule.size()));
        byRule.forEach((rule, groups) -> {
            out.add(style.warning("  " + rule));
            groups.entrySet().stream().limit(shown).forEach(group -> {
                String place = group.getValue().contains("") ? "" : Lines.names(group.getValue(), all) + ": ";
                out.add(style.plain("    " + place + group.getKey()));
            });
            int hidden =
                    groups.values().stream().skip(shown).mapToInt(List::size).sum();
            if (hidden > 0) {
                out.add("    ... and " + Text.count(hidden, "more namespace") + "; --all shows them");
            }
        });
    }

    private static long count(List<RuleResult> results, Outcome outcome) {
        return results.stream().filter(result -> result.result() == outcome).count();
    }
}
