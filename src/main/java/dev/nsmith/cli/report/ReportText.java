package dev.nsmith.cli.report;

import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A plan, or what a backfill did, short enough to read even for thousands of namespaces.
 *
 * @param all whether nothing is folded or left out
 */
public record ReportText(Report report, Style style, boolean all) {
    private static final int GROUPS_SHOWN = 20;
    /** Past this many groups that differ only in their values, one example stands for all. */
    private static final int VARIANTS_SHOWN = 4;

    private record Group(List<NamespaceResult> members, boolean valuesDiffer) {}

    public String planSummary() {
        return summary(
                pendingTakeBack(),
                "Plan: %s to change. Keys: %d to add, %d to change, %d to remove.",
                " Objects: %d to create, %d to update, %d to delete.");
    }

    public String doneSummary() {
        return summary(
                Optional.empty(),
                "Done: %s changed. Keys: %d added, %d changed, %d removed.",
                " Objects: %d created, %d updated, %d deleted.");
    }

    /** The changes, the warnings and then the summary. */
    public List<String> lines(String summary) {
        List<String> out = new ArrayList<>();
        changes().forEach(block -> {
            out.addAll(block);
            out.add("");
        });
        List<String> warnings = warnings();
        out.addAll(warnings);
        out.addAll(warnings.isEmpty() ? List.of() : List.of(""));
        out.addAll(failures());
        out.add(style.bold(summary));
        return out;
    }

    List<String> failures() {
        return report.failed().stream()
                .map(result -> style.warning("Not finished: " + result.namespace() + ": " + result.failure()))
                .toList();
    }

    private String summary(Optional<String> pending, String keyTotals, String objectTotals) {
        String namespaces = Text.count(report.examined(), "namespace");
        if (report.changed().isEmpty()) {
            return pending.orElse("No changes in " + namespaces + ".");
        }
        String totals = keyTotals.formatted(
                report.changed().size() + " of " + namespaces,
                report.keys(ChangeType.ADD),
                report.keys(ChangeType.CHANGE),
                report.keys(ChangeType.REMOVE));
        return report.results().stream().allMatch(result -> result.objects().isEmpty())
                ? totals
                : totals
                        + objectTotals.formatted(
                                report.objects(ChangeType.ADD),
                                report.objects(ChangeType.CHANGE),
                                report.objects(ChangeType.REMOVE));
    }

    /** The leader takes back a deleted rule by itself, so "no changes" would promise too much. */
    private Optional<String> pendingTakeBack() {
        Predicate<Problem> absent = problem -> problem.reason() == Reason.RULE_ABSENT;
        List<String> rules = report.results().stream()
                .flatMap(result -> result.problems().stream())
                .filter(absent)
                .map(problem -> String.valueOf(problem.rule()))
                .distinct()
                .sorted()
                .toList();
        long count = report.results().stream()
                .filter(result -> result.problems().stream().anyMatch(absent))
                .count();
        return rules.isEmpty()
                ? Optional.empty()
                : Optional.of("Take-back pending in " + Text.count(count, "namespace") + ", for " + names(rules)
                        + "; plan --prune lists it.");
    }

    /** A block for each group of namespaces, whose first line names them. */
    List<List<String>> changes() {
        List<List<String>> blocks = new ArrayList<>();
        List<Group> groups = groups();
        for (Group group : shown(groups)) {
            NamespaceResult first = group.members().get(0);
            List<String> block = new ArrayList<>(List.of(style.bold(names(
                    group.members().stream().map(NamespaceResult::namespace).toList()))));
            if (group.valuesDiffer()) {
                block.add(style.plain(
                        "  (values differ; these are for " + first.namespace() + ", and --all shows each)"));
            }
            Lines.of(first).forEach(line -> block.add("  " + style.change(line)));
            blocks.add(block);
        }
        int hidden = groups.stream()
                .skip(shown(groups).size())
                .mapToInt(group -> group.members().size())
                .sum();
        if (hidden > 0) {
            blocks.add(List.of("... and " + Text.count(hidden, "namespace") + " with other changes; --all shows them"));
        }
        return blocks;
    }

    private List<Group> groups() {
        List<Group> groups = new ArrayList<>();
        for (List<NamespaceResult> alike : groupBy(report.changed(), Lines::shape)) {
            Collection<List<NamespaceResult>> variants = groupBy(alike, Lines::of);
            if (all || variants.size() <= VARIANTS_SHOWN) {
                variants.forEach(same -> groups.add(new Group(same, false)));
            } else {
                groups.add(new Group(alike, true));
            }
        }
        return groups;
    }

    List<String> warnings() {
        List<String> out = new ArrayList<>();
        Map<Problem, List<String>> where = new LinkedHashMap<>();
        report.general().forEach(problem -> where.put(problem, new ArrayList<>()));
        report.results()
                .forEach(result -> result.problems()
                        .forEach(problem -> where.computeIfAbsent(problem, unused -> new ArrayList<>())
                                .add(result.namespace())));
        List<Map.Entry<Problem, List<String>>> shown = shown(List.copyOf(where.entrySet()));
        for (Map.Entry<Problem, List<String>> warning : shown) {
            String place = warning.getValue().isEmpty() ? "" : names(warning.getValue()) + ": ";
            out.add(style.warning("Warning: " + place + warning.getKey().describe()));
        }
        if (shown.size() < where.size()) {
            out.add("... and " + Text.count(where.size() - shown.size(), "more warning") + "; --all shows them");
        }
        return out;
    }

    private <T> List<T> shown(List<T> items) {
        return all ? items : items.subList(0, Math.min(GROUPS_SHOWN, items.size()));
    }

    String names(List<String> names) {
        return Lines.names(names, all);
    }

    private static Collection<List<NamespaceResult>> groupBy(
            List<NamespaceResult> results, Function<NamespaceResult, List<String>> key) {
        return results.stream()
                .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
