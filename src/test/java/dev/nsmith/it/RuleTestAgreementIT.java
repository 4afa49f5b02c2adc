package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Product;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Trees;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For random rules and namespaces, what the cluster does passes as a RuleTest, and nothing else does. */
class RuleTestAgreementIT {
    private static final List<String> KEYS = List.of("a", "b", "x.io/c", "nsmith.dev/protected", "dana.hns.io/role");

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private final Random random = new Random(16);

    @Test
    void theClusterAndTestAgree() {
        cluster.install();
        cluster.serve("--take-back-after=0s");
        cluster.kubectl(
                        "create",
                        "clusterrolebinding",
                        "joiners",
                        "--clusterrole=nsmith-subnamespace-editor",
                        "--group=system:authenticated")
                .ok();
        List.of("oidc:ann", "bob").forEach(cluster::tenant);
        Set<Boolean> refusals = new HashSet<>();
        for (int round = 0; round < 6; round++) {
            Stream.of("r1", "r2", "r3").forEach(name -> cluster.api().attempt().delete(Api.RULES + "/" + name));
            JsonNode root = Trees.parse(
                    "{apiVersion: v1, kind: Namespace, metadata: {name: root%d, labels: {a: u, x.io/c: v}, annotations: {dana.hns.io/role: root}}}"
                            .formatted(round));
            await().until(() -> cluster.api().attempt().create(root).succeeded());
            String rules = Stream.of("r1", "r2", "r3")
                    .map(name -> "---\n" + Furniture.rule(name, randomSpec(name)) + "\n")
                    .collect(Collectors.joining());
            cluster.api().apply(rules);
            Stream.of("r1", "r2", "r3").forEach(cluster::awaitRule);

            List<ObjectNode> tests = new ArrayList<>();
            for (int index = 0; index < 12; index++) {
                tests.add(create("n%s-%d-%d".formatted(pick("p", "q", "z"), round, index), root));
            }
            cluster.audit().awaitQuiet();
            tests.forEach(RuleTestAgreementIT::expectItsObjects);
            tests.forEach(test -> refusals.add(test.at("/expect/refused").asBoolean()));

            assertThat(run(tests, rules).path("passed").asInt())
                    .as("%s", run(tests, rules))
                    .isEqualTo(12);
            // An object that the cluster did not make must not be found either.
            tests.forEach(test -> test.putObject("expect")
                    .putArray("objects")
                    .add(Trees.parse("{kind: ConfigMap, metadata: {name: %s}}"
                            .formatted(Stream.of("r1", "r2", "r3", "none")
                                    .filter(name -> !cluster.api().exists(Furniture.configMap(Trees.name(test), name)))
                                    .findFirst()
                                    .orElseThrow()))));
            assertThat(run(tests, rules).path("passed").asInt(-1)).isZero();
        }
        assertThat(refusals).hasSize(2);
    }

    private ObjectNode create(String name, JsonNode root) {
        String creator = pick("oidc:ann", "bob");
        ObjectNode namespace = (ObjectNode) Trees.parse("{name: %s, labels: {%s%s}}"
                .formatted(
                        name,
                        pick("", "a: u,", "a: w,", "b: v,"),
                        pick("", "dana.hns.io/parent: " + Trees.name(root))));
        Reply reply = cluster.api()
                .as(creator)
                .attempt()
                .create(Trees.of(Map.of("apiVersion", "v1", "kind", "Namespace", "metadata", namespace)));
        ObjectNode test = (ObjectNode) Trees.of(Map.of(
                "apiVersion",
                "nsmith.dev/v1",
                "kind",
                "RuleTest",
                "metadata",
                Map.of("name", name),
                "given",
                Map.of("namespace", namespace, "creator", creator, "objects", List.of(root)),
                "expect",
                Map.of("refused", !reply.succeeded())));
        if (reply.succeeded()) {
            KEYS.forEach(key ->
                    test.withObject("/expect/labels").put(key, reply.labels().get(key)));
            test.withObject("/expect/labels")
                    .put("nsmith.dev/ready", reply.labels().get("nsmith.dev/ready"));
            test.withObject("/expect/annotations").put("by", reply.annotations().get("by"));
        }
        return test;
    }

    private static void expectItsObjects(ObjectNode test) {
        cluster.api()
                .list(Api.NAMESPACES + "/" + Trees.name(test) + "/configmaps")
                .forEach(map -> test.withArray("/expect/objects")
                        .add(Trees.of(Map.of(
                                "kind",
                                "ConfigMap",
                                "metadata",
                                Map.of("name", Trees.name(map)),
                                "data",
                                map.path("data")))));
    }

    private static JsonNode run(List<ObjectNode> tests, String rules) {
        return Product.nsmith("test", "-", "--rules", cluster.file("rules.yaml", rules), "-o=json")
                .stdin(tests.stream().map(JsonNode::toString).collect(Collectors.joining("\n")))
                .run()
                .json();
    }

    private String randomSpec(String name) {
        return "{includeNames: ['%s(?P<g>.)'], lookup: {key: '${match.g}', rows: {p: {v: u}, q: {v: w}}}, %s %s %s %s resources: [%s]}"
                .formatted(
                        pick("^n", "^n", "^"),
                        pick(
                                "",
                                "",
                                "includeCreators: ['^oidc:'],",
                                "excludeCreators: ['^oidc:'],",
                                "selector: {matchLabels: {dana.hns.io/role: leaf}},"),
                        pick(
                                "labels: {a: '${row.v}'},",
                                "defaults: {labels: {b: '${parent.labels.a}'}},",
                                "inherit: {labels: ['x.io/*']},",
                                "annotations: {by: '${user}'},",
                                "remove: {labels: [b]},"),
                        pick(
                                "",
                                "",
                                "",
                                "require: {labels: {a: u}},",
                                "require: {row: true},",
                                "require: {parent: true},"),
                        pick("", "protect: true,", "holdPods: true,"),
                        "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {k: '${%s}'}}"
                                .formatted(name, pick("name", "row.v", "labels.a", "annotations.by")));
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
