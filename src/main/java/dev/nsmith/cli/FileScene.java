package dev.nsmith.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.hierarchy.Tree;
import dev.nsmith.managed.StoredRecord;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.model.Settings;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.provision.Wanted;
import dev.nsmith.rancher.Rancher;
import dev.nsmith.reconcile.Forewarnings;
import dev.nsmith.reconcile.Offline;
import dev.nsmith.reconcile.Outcome;
import dev.nsmith.reconcile.Outcomes;
import dev.nsmith.reconcile.Sweep;
import dev.nsmith.report.Report;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.ObjectFiles;
import dev.nsmith.source.RuleFiles;
import dev.nsmith.util.Json;
import dev.nsmith.util.UserError;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The namespaces in a file. */
final class FileScene extends Scene {
    private final Map<String, JsonNode> manifests;

    private FileScene(Facts facts, List<Namespace> namespaces, Map<String, JsonNode> manifests) {
        super(facts, namespaces);
        this.manifests = manifests;
    }

    static FileScene read(Path file, SharedFlags shared, RancherFlags rancherFlags) {
        Settings settings = shared.settings();
        boolean fromFiles = !shared.rulePaths().isEmpty();
        RuleSet rules = fromFiles ? RuleFiles.load(shared.rulePaths()) : RuleSet.EMPTY;
        Map<String, JsonNode> manifests = namespacesIn(file);
        Map<String, Namespace> all = new HashMap<>();
        manifests.forEach(
                (name, manifest) -> all.put(name, Namespace.from(manifest).withNameLabel()));
        List<Namespace> namespaces = all.values().stream()
                .filter(namespace -> !settings.excludes(namespace.name()))
                .toList();
        Rancher rancher = new Rancher(List.of(), rancherFlags.options().projects(), all::get, false);
        String installation = Facts.installation(clusterUid(all), fromFiles);
        return new FileScene(
                new Facts(settings, installation, rules, Tree.of(namespaces), rancher, Instant.now()),
                namespaces,
                manifests);
    }

    @Override
    Report preview(List<Namespace> chosen, TakeBack takeBack) throws InterruptedException {
        Outcomes outcomes =
                new Sweep(facts(), takeBack).run(chosen, new Offline(facts().settings()), 1, new Metrics(), () -> {});
        for (Outcome outcome : outcomes.sorted()) {
            outcomes.warn(
                    outcome.namespace(),
                    Forewarnings.otherManagers(outcome, manifests.getOrDefault(outcome.namespace(), Json.object())));
        }
        Problem noRules = Problem.of(
                Reason.NO_RULES, "no rules were given, and none are read from a cluster; pass --rules or --with");
        return report(chosen, outcomes, facts().rules().rules().isEmpty() ? List.of(noRules) : List.of());
    }

    @Override
    List<DesiredObject> wanted(Plan plan) {
        return Wanted.by(plan, facts().settings(), null);
    }

    @Override
    public void close() {}

    /** Other kinds are passed over, so that a whole rendered chart can be given. */
    private static Map<String, JsonNode> namespacesIn(Path file) {
        Map<String, JsonNode> manifests = new HashMap<>();
        for (JsonNode object : ObjectFiles.read(file)) {
            if (object.path("kind").asText().equals("Namespace")) {
                String name = object.path("metadata").path("name").asText("");
                SharedFlags.requireNamespaceName("--namespaces " + file, name);
                if (manifests.put(name, object) != null) {
                    throw new UserError("--namespaces " + file + ": namespace " + name + " is there twice; keep one");
                }
            }
        }
        if (manifests.isEmpty()) {
            throw new UserError("--namespaces " + file + ": it holds no Namespace; try kubectl get namespaces -o yaml");
        }
        return manifests;
    }

    /** A dump without {@code kube-system} still shows in its records which cluster it is from. */
    private static String clusterUid(Map<String, Namespace> all) {
        Stream<String> recorded = new TreeMap<>(all)
                .values().stream()
                        .flatMap(namespace -> StoredRecord.of(namespace).managed().owners().stream())
                        .filter(Owner::isRule)
                        .map(owner -> owner.installation().replaceFirst("/.*", ""));
        return Stream.concat(Stream.ofNullable(all.get("kube-system")).map(Namespace::uid), recorded)
                .findFirst()
                .orElse("");
    }
}
