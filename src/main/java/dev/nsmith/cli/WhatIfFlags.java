package dev.nsmith.cli;

import dev.nsmith.managed.StoredRecord;
import dev.nsmith.model.Namespace;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.RuleFiles;
import dev.nsmith.util.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags with which {@code plan} and {@code explain} try out other rules, or other namespaces. */
final class WhatIfFlags {
    @Option(
            names = "--with",
            paramLabel = "PATH",
            order = 1,
            description = "Add these rules, in place of any of the same name. Repeatable.")
    private List<Path> with = new ArrayList<>();

    @Option(
            names = "--without",
            paramLabel = "NAME",
            split = ",",
            order = 2,
            description = "Leave out this rule, as if it were deleted. Repeatable.")
    private List<String> without = new ArrayList<>();

    @Option(
            names = "--namespaces",
            paramLabel = "FILE",
            order = 3,
            description = "Read Namespace manifests or a kubectl dump, and use no cluster.")
    private @Nullable Path namespaces;

    /** Files are read first, so that a mistake in one is told without waiting for a cluster. */
    Scene open(SharedFlags shared, RancherFlags rancher) {
        RuleSet added = with.isEmpty() ? RuleSet.EMPTY : RuleFiles.load(with);
        Scene scene =
                namespaces == null ? LiveScene.open(shared, rancher) : FileScene.read(namespaces, shared, rancher);
        RuleSet rules = scene.facts().rules();
        for (String name : without) {
            if (!rules.contains(name)
                    && scene.namespaces().stream().noneMatch(namespace -> isRecordedOn(namespace, name))) {
                scene.close();
                throw new UserError("--without " + name + ": there is no such rule");
            }
        }
        scene.useRules(rules.edited(added, without));
        return scene;
    }

    TakeBack takeBack() {
        return TakeBack.ofDeleted(Set.copyOf(without));
    }

    private static boolean isRecordedOn(Namespace namespace, String rule) {
        return StoredRecord.of(namespace).managed().owners().stream()
                .anyMatch(owner -> owner.name().equals(rule));
    }
}
