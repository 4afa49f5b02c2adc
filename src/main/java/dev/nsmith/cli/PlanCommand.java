package dev.nsmith.cli;

import dev.nsmith.cli.batch.Snapshot;
import dev.nsmith.cli.report.Report;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.source.RuleFiles;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Show what would change, and by which rule. Writes nothing; exits 1 if there are changes.",
        footer = "  nsmith plan --with teams.yaml --without old-teams")
final class PlanCommand implements Callable<Integer> {
    @Option(
            names = "--base",
            paramLabel = "PATH",
            order = 2,
            description = "With --replace-with: show only what those rules do differently from these. Repeatable.")
    private List<Path> base = new ArrayList<>();

    @Mixin
    private WhatIfFlags whatIf = new WhatIfFlags();

    @Mixin
    private PassFlags pass = new PassFlags();

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() throws InterruptedException {
        if (!base.isEmpty() && !whatIf.replaces()) {
            throw new UserError("--base needs --replace-with: the rules to compare with it");
        }
        RuleSet baseRules = base.isEmpty()
                ? null
                : RuleFiles.loadEarlier(base, shared.settings().parser());
        try (Snapshot snapshot = whatIf.open(shared)) {
            TakeBack takeBack = pass.takeBack(snapshot, whatIf.takeBack());
            Report report = baseRules == null ? snapshot.plan(takeBack) : snapshot.planAgainst(baseRules, takeBack);
            return pass.printPlan(report, shared.out());
        }
    }
}
