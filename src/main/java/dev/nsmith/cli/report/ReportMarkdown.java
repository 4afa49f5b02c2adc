package dev.nsmith.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A plan as a pull request's comment. All that users wrote stands in code blocks, where each line starts with a sign or a word
 * of ours, so that no text can end its block.
 */
public final class ReportMarkdown {
    /** GitHub takes 65,536 characters, and some of its limits count bytes. */
    private static final int MAX_BYTES = 64_000;

    private static final int MAX_LINE = 1000;

    private final StringBuilder out = new StringBuilder();
    private int room = MAX_BYTES;

    private ReportMarkdown() {}

    public static String of(ReportText text, String summary) {
        ReportMarkdown page = new ReportMarkdown();
        // A rule's name in the summary may come from a record, which a tenant can have written.
        page.append(
                "### nsmith\n\n**" + Text.shorten(summary, MAX_LINE).replaceAll("[^-\\p{Alnum} .,:;]", "?") + "**\n");
        page.block("\n#### Removed\n", "diff", removals(text), "", MAX_BYTES / 3);
        List<String> warnings = new ArrayList<>(text.failures());
        warnings.addAll(text.warnings());
        page.block("\n#### Warnings\n", "text", warnings, "", MAX_BYTES / 4);
        List<String> details = text.changes().stream()
                .flatMap(block -> Stream.concat(
                        Stream.of("@@ " + block.get(0) + " @@"),
                        block.stream().skip(1).map(ReportMarkdown::withSignFirst)))
                .toList();
        page.block("\n<details><summary>All changes</summary>\n", "diff", details, "\n</details>\n", MAX_BYTES);
        return page.out.toString().stripTrailing();
    }

    /** Each key, object and field that goes, with its namespaces. */
    private static List<String> removals(ReportText text) {
        Map<String, List<String>> where = new LinkedHashMap<>();
        for (NamespaceResult result : text.report().changed()) {
            Stream<String> keys = result.keyChanges().stream()
                    .filter(change -> change.to() == null)
                    .map(change -> change.key() + " (" + change.reason().describe() + ")");
            Stream<String> objects = result.objects().stream()
                    .flatMap(change -> (change.action() == ObjectChange.Action.DELETE
                                    ? Stream.of("")
                                    : change.fields().stream()
                                            .filter(field -> field.to().isMissingNode())
                                            .map(field -> field.name() + " of "))
                            .map(part ->
                                    part + change.kind().name() + " " + change.name() + " (" + change.source() + ")"));
            Stream.concat(keys, objects)
                    .forEach(what -> where.computeIfAbsent(what, unused -> new ArrayList<>())
                            .add(result.namespace()));
        }
        return where.entrySet().stream()
                .map(each -> Text.printable("- " + each.getKey() + " in " + text.names(each.getValue())))
                .toList();
    }

    /** A diff is coloured by its first column, in which ! stands for a change. */
    private static String withSignFirst(String line) {
        return line.replaceFirst("^  ( *)([-+~])", "$2$1").replaceFirst("^~", "!");
    }

    /** As many lines as fit in that many bytes, and in what is left of the comment. */
    private void block(String before, String language, List<String> lines, String after, int limit) {
        if (lines.isEmpty()) {
            return;
        }
        int floor = Math.max(0, room - limit);
        append(before + "\n```" + language + "\n");
        int shown = 0;
        for (; shown < lines.size(); shown++) {
            String line = Text.shorten(lines.get(shown), MAX_LINE) + "\n";
            if (room - line.getBytes(UTF_8).length < floor) {
                break;
            }
            append(line);
        }
        if (shown < lines.size()) {
            append("... and " + Text.count(lines.size() - shown, "more line") + "; run nsmith plan to see all\n");
        }
        append("```\n" + after);
    }

    private void append(String text) {
        out.append(text);
        room -= text.getBytes(UTF_8).length;
    }
}
