package dev.nsmith.cli;

import dev.nsmith.cli.batch.Snapshot;
import dev.nsmith.cli.report.Explanation;
import dev.nsmith.kube.model.Syntax;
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

    @Option(names = "--all", order = 6, description = "Also list each rule that is for other names.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            order = 90,
            description = "text, json, or yaml for the Namespace and its objects. Default: text.")
    private CheckCommand.Output output = CheckCommand.Output.TEXT;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() throws InterruptedException {
        Syntax.requireNamespaceName("explain", name);

        try (Snapshot snapshot = whatIf.open(shared)) {
            Explanation explanation = snapshot.explain(name, labels, creator, snapshot.pausing(whatIf.takeBack()));
            switch (output) {
                case TEXT -> shared.out().println(String.join("\n", explanation.toText(Terminal.style(), all)));
                case JSON -> shared.out().println(explanation.toJson().toPrettyString());
                case YAML -> shared.printYaml(explanation.toManifests());
            }
            return Nsmith.DONE;
        }
    }
}
