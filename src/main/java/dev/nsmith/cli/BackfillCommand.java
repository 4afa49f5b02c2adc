package dev.nsmith.cli;

import dev.nsmith.plan.TakeBack;
import dev.nsmith.report.Report;
import dev.nsmith.util.UserError;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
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

    @Mixin
    private RancherFlags rancher = new RancherFlags();

    private final AtomicLong nextWrite = new AtomicLong(System.nanoTime());

    @Override
    public Integer call() throws InterruptedException {
        if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
            throw new UserError("--concurrency must be from 1 to " + MAX_CONCURRENCY);
        }
        if (qps < 0 || Double.isNaN(qps)) {
            throw new UserError("--qps must be 0 or more");
        }
        TakeBack takeBack = pass.takeBack(TakeBack.EDITS);
        try (LiveScene scene = LiveScene.open(shared, rancher)) {
            if (dryRun) {
                return pass.printPlan(scene.preview(scene.namespaces(), takeBack));
            }
            Report report;
            try (ProgressBar bar =
                    Terminal.progressBar("Namespaces", scene.namespaces().size())) {
                report = scene.backfill(takeBack, concurrency, this::awaitTurn, bar == null ? () -> {} : bar::step);
            }
            return pass.printDone(report);
        }
    }

    private void awaitTurn() {
        long interval = qps == 0 ? 0 : (long) (1e9 / qps);
        long turn = nextWrite.updateAndGet(next -> Math.max(next, System.nanoTime()) + interval) - interval;
        while (System.nanoTime() < turn) {
            LockSupport.parkNanos(turn - System.nanoTime());
        }
    }
}
