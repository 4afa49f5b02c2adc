package dev.nsmith.cli.batch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cli.report.Report;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectSources;
import dev.nsmith.core.objects.Rehearsal;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.source.ObjectFiles;
import dev.nsmith.engine.sync.SyncResult;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The namespaces in a file. With no cluster to ask, every wanted object counts as one to create. */
public final class FileSnapshot extends Snapshot {
    private final Overwrites overwrites = new Overwrites();

    private FileSnapshot(Facts facts, List<Namespace> namespaces, Map<String, JsonNode> manifests) {
        super(facts, namespaces, Resolver.NONE, new Metrics());
        manifests.values().forEach(overwrites::note);
    }

    /** With null for {@code fromFiles} there are no rules, and the records are read as a cluster's. */
    public static FileSnapshot read(Path file, Settings settings, @Nullable RuleSet fromFiles) {
        List<JsonNode> objects = ObjectFiles.read(file);
        Map<String, JsonNode> manifests = namespacesIn(file, objects);
        Map<String, Namespace> all = new TreeMap<>();
        manifests.forEach(
                (name, manifest) -> all.put(name, Namespace.from(manifest).withNameLabel()));
        List<Namespace> namespaces = all.values().stream()
                .filter(namespace -> !settings.excludes(namespace.name()))
                .toList();

        String installation = Facts.installation(clusterUid(all), fromFiles != null);
        RuleSet rules = fromFiles == null ? RuleSet.EMPTY : fromFiles;
        Tree tree = Tree.of(namespaces);
        Facts facts = new Facts(
                settings, installation, rules, tree, Inventory.of(objects), Facts.Writer.PERSON, Instant.now());
        return new FileSnapshot(facts, namespaces, manifests);
    }

    @Override
    Report preview(TreeWalk walk) throws InterruptedException {
        walk.run(1, metrics, plan -> {
            SyncResult result =
                    new SyncResult(plan).preview(ObjectSources.diffOffline(plan, planned), ObjectAction.Write::change);
            planned.add(plan, result.writes);
            result.problems.addAll(overwrites.fightsOver(plan.after().name(), result.changes));
            walk.add(plan, result);
        });
        return walk.report(List.of());
    }

    @Override
    List<Problem> ruleProblems(RuleSet base) {
        Problem noRules = Problem.of(
                Reason.NO_RULES, "no rules were given, and none are read from a cluster; pass --rules or --with");
        return facts.rules().all().isEmpty() ? List.of(noRules) : List.of();
    }

    @Override
    Rehearsal rehearsal() {
        return new Rehearsal(facts, resolver, ObjectSources::diffOffline);
    }

    @Override
    List<DesiredObject> objectsOf(Plan plan) {
        return ObjectSources.offline(plan, planned).objects();
    }

    @Override
    public void close() {}

    /** Other kinds count only as the features' inputs, so that a whole rendered chart can be given. */
    private static Map<String, JsonNode> namespacesIn(Path file, List<JsonNode> objects) {
        Map<String, JsonNode> manifests = new HashMap<>();
        for (JsonNode object : objects) {
            if (object.path("kind").asText().equals("Namespace")) {
                String name = Json.name(object);
                Syntax.requireNamespaceName("--namespaces " + file, name);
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
        Stream<String> recorded = all.values().stream()
                .flatMap(namespace -> StoredRecord.of(namespace).managed().owners().stream())
                .filter(Owner::isRule)
                .map(owner -> owner.installation().replaceFirst("/.*", ""));
        return Stream.concat(Stream.ofNullable(all.get("kube-system")).map(Namespace::uid), recorded)
                .findFirst()
                .orElse("");
    }
}
