package dev.nsmith.cli;

import dev.nsmith.cli.batch.Snapshot;
import dev.nsmith.cli.report.CompliancePage;
import dev.nsmith.cli.report.ComplianceReport;
import java.io.IOException;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description = "Show which namespaces comply with which rules, those in Audit mode too. Exits 1 if any fails.",
        footer = "  nsmith report -o html > report.html")
final class ReportCommand implements Callable<Integer> {
    enum Output {
        TEXT,
        JSON,
        CSV,
        HTML
    }

    @Mixin
    private WhatIfFlags whatIf = new WhatIfFlags();

    @Option(names = "--all", order = 11, description = "List every namespace that fails, however many.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            order = 90,
            description = "text, json, csv, or html for one page that needs no network. Default: text.")
    private Output output = Output.TEXT;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() throws InterruptedException, IOException {
        ComplianceReport report;
        try (Snapshot snapshot = whatIf.open(shared);
                ProgressBar bar = Terminal.progressBar(snapshot.size())) {
            report = snapshot.judge(bar == null ? () -> {} : bar::step);
        }
        shared.out()
                .println(
                        switch (output) {
                            case TEXT -> String.join("\n", report.toText(Terminal.style(), all));
                            case JSON -> report.toJson().toPrettyString();
                            case CSV -> report.toCsv().stripTrailing();
                            case HTML -> CompliancePage.of(report);
                        });
        return report.hasFailures() ? Nsmith.UNFINISHED : Nsmith.DONE;
    }
}
