package dev.nsmith.it;

import static dev.nsmith.it.Furniture.configMap;
import static dev.nsmith.it.Furniture.configMapNamed;
import static dev.nsmith.it.Furniture.rule;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.AuditEvent;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.ControlPlane;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nothing goes because a command's view is old, or because it cannot see a fact. */
class StaleViewIT {
    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static Api api;
    private static Serve serve;
    private static PausedBackfill backfill;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install();
        serve = cluster.serve();
        backfill = new PausedBackfill(cluster);
    }

    @AfterAll
    static void closeTheGate() {
        backfill.close();
    }

    @Test
    void aSlowBackfillKeepsWhatANamespaceCameToMatchMeanwhile() {
        api.createNamespace("joins");
        cluster.applyRule(
                "joined", "{selector: {matchLabels: {joined: x}}, resources: [%s]}".formatted(configMapNamed("data")));
        backfill.start();

        api.label("joins", "joined=x");
        furniture.awaitObject(configMap("joins", "data"));
        JsonNode edited =
                api.patch(configMap("joins", "data"), "{data: {mine: kept}}").body();

        assertOnlyTheGateFailed(backfill.finish());
        assertThat(api.get(configMap("joins", "data"))).isEqualTo(edited);
    }

    @Test
    void aSlowBackfillKeepsWhatARuleGainedMeanwhile() {
        String spec = "{includeNames: [^gains$], labels: {%s}, resources: [%s]}";
        api.createNamespace("gains");
        cluster.applyRule("gains", spec.formatted("a: x", configMapNamed("old")));
        backfill.start("--prune");

        cluster.applyRule(
                "gains",
                spec.formatted(
                        "a: x, b: x",
                        configMapNamed("old").replace("a: ours", "a: ours, b: more") + "," + configMapNamed("new")));
        cluster.applyRule("newcomer", spec.formatted("c: x", configMapNamed("newest")));
        Audit.Mark start = cluster.audit().awaitQuiet();

        assertOnlyTheGateFailed(backfill.finish());
        assertThat(cluster.audit().writesSince(start, ControlPlane.ADMIN))
                .filteredOn(AuditEvent::succeeded)
                .isEmpty();
        assertThat(api.list(Api.NAMESPACES + "/gains/configmaps")).hasSize(3);
    }

    @Test
    void aSlowBackfillTakesBackNoKeyThatItsRuleWantsAgain() {
        String spec = "{includeNames: [^again$], labels: {%s}}";
        api.createNamespace("again");
        cluster.applyRule("again", spec.formatted("a: x, b: x"));
        serve.stop();
        try {
            api.apply(rule("again", spec.formatted("a: x")));
            backfill.start();
            api.apply(rule("again", spec.formatted("a: x, b: x")));

            assertOnlyTheGateFailed(backfill.finish());
            assertThat(api.labels("again")).containsEntry("b", "x");
        } finally {
            serve.start();
        }
    }

    @Test
    void aSlowBackfillFollowsAParentThatChangedMeanwhile() {
        String root =
                "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {cost: '42'}, annotations: {dana.hns.io/role: root}}}";
        for (String parent : List.of("regains", "raises")) {
            api.create(root.formatted(parent));
            api.createNamespace(parent + "-heir", "dana.hns.io/parent=" + parent);
        }
        cluster.applyRule("heirs", "{includeNames: [-heir$], inherit: {labels: [cost]}}");
        serve.stop();
        try {
            api.label("regains", "cost-");
            api.apply(rule("raises", "{includeNames: [^raises$], labels: {a: b}}"));
            backfill.start();
            api.label("regains", "cost=42");
            api.label("raises", "cost=43");

            assertOnlyTheGateFailed(backfill.finish());
            assertThat(api.labels("regains-heir")).containsEntry("cost", "42");
            assertThat(api.labels("raises-heir")).containsEntry("cost", "43");
        } finally {
            serve.start();
        }
    }

    @Test
    void withTheHierarchyOffWhatCameFromAParentHolds() {
        String byParent = "{apiVersion: v1, kind: ConfigMap, metadata: {name: up}, data: {up: '${parent}'}}";
        api.create(
                "{apiVersion: v1, kind: Namespace, metadata: {name: corp, labels: {cost: '42'}, annotations: {dana.hns.io/role: root}}}");
        api.createNamespace("child", "dana.hns.io/parent=corp");
        cluster.applyRule(
                "tree",
                "{includeNames: [^child$], inherit: {labels: [cost]}, labels: {up: '${parent}'}, resources: [%s, %s]}"
                        .formatted(byParent, configMapNamed("of-${parent}")));
        JsonNode before = api.namespace("child");
        List<JsonNode> objects = api.list(Api.NAMESPACES + "/child/configmaps");
        assertThat(Trees.labels(before)).containsEntry("cost", "42").containsEntry("up", "corp");
        assertThat(objects).hasSize(2);

        serve.stop();
        assertOnlyTheGateFailed(cluster.nsmith("backfill", "--features=brokers", "-o=json")
                .run()
                .json());
        try (Serve without = cluster.serve("--features=brokers")) {
            cluster.applyRule("probe", "{includeNames: [^nothing$]}");
            cluster.audit().awaitQuiet();

            assertThat(without.metric("nsmith_leader")).isOne();
            assertThat(api.namespace("child")).isEqualTo(before);
            assertThat(api.list(Api.NAMESPACES + "/child/configmaps")).isEqualTo(objects);
        } finally {
            serve.start();
        }
    }

    private static void assertOnlyTheGateFailed(JsonNode report) {
        assertThat(report.path("namespaces"))
                .filteredOn(namespace -> namespace.hasNonNull("error"))
                .extracting(namespace -> namespace.path("name").asText())
                .containsExactly("a-gate");
    }
}
