package dev.nsmith.cli;

import dev.nsmith.model.Key;
import dev.nsmith.model.Namespace;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.PlanInput;
import dev.nsmith.reconcile.Outcome;
import dev.nsmith.reconcile.Sweep;
import dev.nsmith.report.Explanation;
import dev.nsmith.util.UserError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
        SharedFlags.requireNamespaceName("explain", name);
        if (shared.settings().excludes(name)) {
            throw new UserError(
                    "namespace " + name + " is excluded, so no rule applies to it and nsmith never touches it");
        }
        try (Scene scene = whatIf.open(shared, rancher)) {
            PlanInput input = input(scene.facts().tree().get(name));
            Sweep sweep = new Sweep(scene.facts(), whatIf.takeBack());
            List<Namespace> lineage = new ArrayList<>(sweep.ancestorsOf(input.namespace()));
            lineage.add(input.namespace());
            Plan plan = sweep.planOne(input);
            Outcome pending = input.namespace().resourceVersion().isEmpty()
                    ? Outcome.nothing(name).and(plan.changes(), List.of(), plan.problems())
                    : scene.preview(lineage, whatIf.takeBack()).outcomes().stream()
                            .filter(outcome -> outcome.namespace().equals(name))
                            .findFirst()
                            .orElse(Outcome.nothing(name));
            Explanation explanation = new Explanation(plan, scene.facts().rules(), scene.wanted(plan), pending);
            output.print(explanation::toText, explanation::toJson);
            return Nsmith.DONE;
        }
    }

    private PlanInput input(@Nullable Namespace found) {
        Namespace namespace = found == null ? Namespace.named(name, Map.of()).withNameLabel() : found;
        Map<Key, String> keys = new HashMap<>(namespace.keys());
        labels.forEach((key, value) -> keys.put(Key.label(key), value));
        PlanInput input = PlanInput.stored(namespace.withKeys(keys));
        return namespace.resourceVersion().isEmpty() ? input.createdBy(creator) : input;
    }
}
