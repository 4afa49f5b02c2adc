package dev.nsmith.it;

import static dev.nsmith.it.Furniture.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For random changes of the rules, what {@code plan} prints is what {@code serve} then does, field by field. */
class PreviewIT {
    private static final List<String> RULES = List.of("a", "b", "c");

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private final Random random = new Random(13);

    @Test
    void theFieldsThatPlanPrintsAreThoseThatChange() {
        cluster.install();
        Serve serve = cluster.serve("--take-back-after=0s");
        Api api = cluster.api();
        List.of("ns-1", "ns-2").forEach(name -> api.createNamespace(name, "k1=mine"));
        api.create(
                "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns-1, name: m1}, data: {x: theirs, other: kept}}");
        Set<String> seen = new HashSet<>();

        for (int round = 0; round < 9; round++) {
            boolean replaces = round % 3 != 0;
            List<String> chosen = Stream.concat(
                            Stream.of("idle"), RULES.stream().filter(name -> random.nextInt(3) > 0))
                    .toList();
            String file = cluster.file(
                    "rules.yaml",
                    chosen.stream()
                            .map(name -> "---\n"
                                    + rule(name, name.equals("idle") ? "{includeNames: [^none$]}" : randomSpec())
                                    + "\n")
                            .collect(Collectors.joining()));
            Map<String, JsonNode> before = state();
            JsonNode plan = cluster.nsmith("plan", replaces ? "--replace-with" : "--with", file, "-o=json")
                    .run()
                    .json();
            seen.addAll(plan.findValuesAsText("action"));

            // A running leader would act on each half-applied set too, which nobody planned.
            serve.stop();
            cluster.kubectl("apply", "-f", file).ok();
            RULES.stream()
                    .filter(name -> replaces && !chosen.contains(name))
                    .forEach(name -> api.attempt().delete(Api.RULES + "/" + name));
            serve.start();
            chosen.forEach(cluster::awaitRule);

            await("round " + round)
                    .untilAsserted(() -> assertThat(difference(before, state())).isEqualTo(printed(plan)));
            cluster.audit().awaitQuiet();
            assertThat(difference(before, state())).isEqualTo(printed(plan));
        }
        assertThat(seen).contains("create", "update", "delete", "add", "change", "remove");
    }

    private String randomSpec() {
        List<String> resources = new ArrayList<>();
        for (String name : List.of("m1", "m2")) {
            resources.add("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, labels: {%s: x}}, data: {%s: %s}}"
                    .formatted(name, pick("l1", "l2"), pick("x", "z", "a.b"), pick("one", "'${name}'")));
        }
        resources.add("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {cpu: %s, %s: '%s'}}}"
                .formatted(pick("0.5", "500m", "1"), pick("pods", "secrets"), pick("1", "2")));
        resources.removeIf(resource -> random.nextInt(3) == 0);
        return "{includeNames: [%s], adopt: true, labels: {%s: %s}, resources: %s}"
                .formatted(pick("^ns-", "^ns-", "^ns-1"), pick("k1", "k2"), pick("u", "v"), resources);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** By "NAMESPACE KIND NAME". */
    private static Map<String, JsonNode> state() {
        Map<String, JsonNode> objects = new TreeMap<>();
        for (String namespace : List.of("ns-1", "ns-2")) {
            objects.put(namespace, cluster.api().namespace(namespace));
            Map.of("ConfigMap", "configmaps", "ResourceQuota", "resourcequotas")
                    .forEach((kind, plural) -> cluster.api()
                            .list(Api.NAMESPACES + "/" + namespace + "/" + plural)
                            .forEach(object -> objects.put(namespace + " " + kind + " " + Trees.name(object), object)));
        }
        return objects;
    }

    /** A new object's values are left out, since a plan gives them as they are written. */
    private static Set<String> difference(Map<String, JsonNode> before, Map<String, JsonNode> after) {
        Set<String> lines = new TreeSet<>();
        before.keySet().stream().filter(id -> !after.containsKey(id)).forEach(id -> lines.add(id + " deleted"));
        after.forEach((id, now) -> {
            JsonNode old = before.getOrDefault(id, MissingNode.getInstance());
            for (String map : List.of("/metadata/labels", "/data", "/spec/hard")) {
                Stream.of(old, now)
                        .flatMap(object -> object.at(map).propertyStream())
                        .map(Map.Entry::getKey)
                        .filter(key -> !key.startsWith("nsmith.dev/"))
                        .map(key -> map + "/" + key)
                        .filter(path -> !old.at(path).equals(now.at(path)))
                        .forEach(path -> lines.add(
                                id + " " + path + (old.isMissingNode() ? "" : values(old.at(path), now.at(path)))));
            }
        });
        return lines;
    }

    private static Set<String> printed(JsonNode plan) {
        Set<String> lines = new TreeSet<>();
        for (JsonNode namespace : plan.path("namespaces")) {
            String name = namespace.path("name").asText();
            namespace
                    .path("changes")
                    .forEach(key -> lines.add(name + " /metadata/labels/"
                            + key.path("key").asText() + values(key.path("old"), key.path("new"))));
            for (JsonNode object : namespace.path("objects")) {
                String id = name + " " + object.path("kind").asText() + " "
                        + object.path("name").asText();
                String action = object.path("action").asText();
                if (action.equals("delete")) {
                    lines.add(id + " deleted");
                }
                object.path("changes")
                        .forEach(field -> lines.add(id + " "
                                + field.path("path").asText()
                                + (action.equals("create") ? "" : values(field.path("old"), field.path("new")))));
            }
        }
        return lines;
    }

    private static String values(JsonNode old, JsonNode now) {
        return " " + old.textValue() + " -> " + now.textValue();
    }
}
