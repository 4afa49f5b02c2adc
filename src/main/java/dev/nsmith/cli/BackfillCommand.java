package dev.nsmith.cli;

import dev.nsmith.cli.batch.Backfill;
import dev.nsmith.cli.batch.ClusterSnapshot;
import dev.nsmith.cli.report.Report;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.kube.model.UserError;
import java.util.concurrent.Callable;
import me.tongfei.progressbar.ProgressBar;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backfill",
        description = "Bring every existing namespace in line, once. With --rules it needs nothing installed.",
        footer = "  nsmith backfill --rules rules.yaml --qps 50")
final class BackfillCommand implements Callable<Integer> {
    private static final int MAX_CONCURRENCY = 256;

    @Option(
            names = "--concurrency",
            paramLabel = "N",
            order = 1,
            description = "Namespaces to work on at once. Default: 16.")
    private int concurrency = 16;

    @Option(
            names = "--qps",
            paramLabel = "N",
            order = 2,
            description = "Most writes a second. Default: 0, which leaves it to the server's flow control.")
    private double qps;

    @Option(names = "--dry-run", order = 3, description = "Do what plan does instead.")
    private boolean dryRun;

    @Mixin
    private PassFlags pass = new PassFlags();

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() throws InterruptedException {
        if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
            throw new UserError("--concurrency must be from 1 to " + MAX_CONCURRENCY);
        }
        if (qps < 0 || Double.isNaN(qps)) {
            throw new UserError("--qps must be 0 or more");
        }

        try (ClusterSnapshot snapshot = shared.snapshot(dryRun)) {
            if (dryRun) {
                return pass.printPlan(snapshot.plan(pass.takeBack(snapshot, TakeBack.EDITS)), shared.out());
            }
            Report report;
            try (ProgressBar bar = Terminal.progressBar(snapshot.size())) {
                report = new Backfill(snapshot, concurrency, qps).run(pass.prune, bar == null ? () -> {} : bar::step);
            }
            return pass.printDone(report, shared.out());
        }
    }
}
