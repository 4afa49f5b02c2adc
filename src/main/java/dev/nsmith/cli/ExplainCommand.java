package dev.nsmith.cli;

import dev.nsmith.batch.Snapshot;
import dev.nsmith.model.Syntax;
import dev.nsmith.report.Explanation;
import dev.nsmith.util.UserError;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Show where each key and object of a namespace comes from, and why other rules do not match.",
        footer = "  nsmith explain team-payments --label tier=gold")
final class ExplainCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "A namespace, existing or not.")
    private String name = "";

    @Option(
            names = "--label",
            paramLabel = "KEY=VALUE",
            split = ",",
            order = 4,
            description = "As if it also had this label. Repeatable.")
    private Map<String, String> labels = new LinkedHashMap<>();

    @Option(
            names = "--creator",
            paramLabel = "USER",
            order = 5,
            description = "Who would create it, if it does not exist. Default: you.")
    private String creator = "you";

    @Mixin
    private WhatIfFlags whatIf = new WhatIfFlags();

    @Mixin
    private OutputFlag output = new OutputFlag();

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Mixin
    private RancherFlags rancher = new RancherFlags();

    @Override
    public Integer call() throws InterruptedException {
        Syntax.requireNamespaceName("explain", name);
        if (shared.settings().excludes(name)) {
            throw new UserError(
                    "namespace " + name + " is excluded, so no rule applies to it and nsmith never touches it");
        }
        try (Snapshot snapshot = whatIf.open(shared, rancher)) {
            Explanation explanation = snapshot.explain(name, labels, creator, whatIf.takeBack());
            output.print(explanation::toText, explanation::toJson);
            return Nsmith.DONE;
        }
    }
}
