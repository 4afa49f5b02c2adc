package dev.nsmith.cli;

import dev.nsmith.cli.batch.Snapshot;
import dev.nsmith.cli.report.Report;
import dev.nsmith.cli.report.ReportJson;
import dev.nsmith.cli.report.ReportMarkdown;
import dev.nsmith.cli.report.ReportText;
import dev.nsmith.cli.report.Style;
import dev.nsmith.core.plan.TakeBack;
import java.io.PrintWriter;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** What {@code plan} and {@code backfill} share. */
final class PassFlags {
    enum Format {
        TEXT,
        JSON,
        MARKDOWN
    }

    @Option(
            names = "--prune",
            order = 10,
            description =
                    "Also take back what was added by rules that are not among these, and what waits or is paused.")
    boolean prune;

    @Option(names = "--all", order = 11, description = "List every namespace and value, however many.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            order = 90,
            description = "text, json, or markdown for a pull request's comment. Default: text.")
    private Format format = Format.TEXT;

    TakeBack takeBack(Snapshot snapshot, TakeBack otherwise) {
        return prune ? TakeBack.EVERYTHING : snapshot.pausing(otherwise);
    }

    int printPlan(Report report, PrintWriter out) {
        out.println(render(report, ReportText::planSummary));
        return report.changed().isEmpty() && report.failed().isEmpty() ? Nsmith.DONE : Nsmith.UNFINISHED;
    }

    int printDone(Report report, PrintWriter out) {
        out.println(render(report, ReportText::doneSummary));
        return report.failed().isEmpty() ? Nsmith.DONE : Nsmith.UNFINISHED;
    }

    private String render(Report report, Function<ReportText, String> summary) {
        ReportText text = new ReportText(report, format == Format.TEXT ? Terminal.style() : new Style(false), all);
        return switch (format) {
            case TEXT -> String.join("\n", text.lines(summary.apply(text)));
            case JSON -> ReportJson.of(report).toPrettyString();
            case MARKDOWN -> ReportMarkdown.of(text, summary.apply(text));
        };
    }
}
