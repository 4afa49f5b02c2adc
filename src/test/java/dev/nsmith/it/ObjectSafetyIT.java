package dev.nsmith.it;

import static dev.nsmith.it.Furniture.configMap;
import static dev.nsmith.it.Furniture.core;
import static dev.nsmith.it.Furniture.rule;
import static dev.nsmith.it.Furniture.spec;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.AuditEvent;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.StandInWebhook;
import dev.nsmith.harness.Trees;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What happens to objects that hold data, that were someone else's, or that others write too. */
class ObjectSafetyIT {
    private static final String CLAIM =
            "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, annotations: {%s}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    private static final String QUOTA =
            "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {%s}}}";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static Api api;
    private static Serve serve;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install("--allow-kind=persistentvolumeclaims,secrets", "--allow-bind=view", "--allow-bind=edit");
        serve = cluster.serve("--take-back-after=1s");
    }

    @Test
    void aClaimGoesOnlyIfItsManifestSaysSoAndAnyObjectStaysIfItsSaysThat() {
        String[] resources = {
            CLAIM.formatted("data", ""),
            CLAIM.formatted("scratch", "nsmith.dev/prune: 'true'"),
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {nsmith.dev/prune: 'false'}}, data: {a: ours}}"
        };
        api.createNamespace("team-data-1");
        cluster.applyRule("data", spec("team-data-", "", resources));
        api.patch(configMap("team-data-1", "kept"), "{data: {a: drifted}}");
        furniture.awaitField(configMap("team-data-1", "kept"), "/data", "{a: ours}");

        cluster.applyRule("data", spec("team-dta-", "", resources));

        await().until(() -> api.get(core("team-data-1", "persistentvolumeclaims", "scratch"))
                .path("metadata")
                .has("deletionTimestamp"));
        furniture.awaitReady("data", "True", "PersistentVolumeClaim data is no longer wanted, but stays");
        furniture.awaitEvent("team-data-1", "Warning Retained");
        assertThat(api.get(core("team-data-1", "persistentvolumeclaims", "data"))
                        .path("metadata")
                        .has("deletionTimestamp"))
                .isFalse();
        assertThat(api.exists(configMap("team-data-1", "kept"))).isTrue();
        assertThat(cluster.nsmith("plan").run().out()).contains("PersistentVolumeClaim data is no longer wanted");
    }

    @Test
    void whatAdoptingReplacesIsWarnedOfAndReturns() {
        String path = core("helmed", "resourcequotas", "q");
        api.createNamespace("helmed");
        api.send(
                "POST",
                Api.NAMESPACES + "/helmed/resourcequotas?fieldManager=helm",
                "application/yaml",
                "---\n" + QUOTA.formatted("pods: '200', secrets: '9', services: '3'"));
        JsonNode original = api.get(path);
        String adopting = spec("helmed", "adopt: true,", QUOTA.formatted("pods: '20', secrets: '1', cpu: '4'"));

        assertThat(cluster.nsmith("plan", "--with", "-")
                        .stdin(rule("helmed", adopting))
                        .run()
                        .out())
                .contains(
                        "~ spec.hard.pods = \"200\" -> \"20\"",
                        "field manager \"helm\" owns spec.hard.pods, spec.hard.secrets of ResourceQuota q");
        cluster.applyRule("helmed", adopting);
        furniture.awaitField(path, "/spec/hard", "{pods: '20', secrets: '1', cpu: '4', services: '3'}");
        cluster.applyRule("helmed", spec("helmed", "adopt: true,", QUOTA.formatted("pods: '30', cpu: '4'")));
        furniture.awaitField(path, "/spec/hard", "{pods: '30', secrets: '9', cpu: '4', services: '3'}");
        serve.stop();
        api.delete(Api.RULES + "/helmed");
        serve.start();

        JsonNode returned =
                furniture.awaitField(path, "/spec", original.path("spec").toString());
        assertThat(Furniture.uid(returned)).isEqualTo(Furniture.uid(original));
        assertThat(returned.path("metadata").has("labels")
                        || returned.path("metadata").has("annotations"))
                .isFalse();
    }

    @Test
    void aLockGoesEvenIfTheOldValuesCannotReturn() {
        String path = configMap("frozen", "m");
        api.createNamespace("frozen");
        api.create("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: frozen, name: m}, data: {a: theirs}}");
        cluster.applyRule(
                "frozen",
                spec(
                        "frozen",
                        "lock: true,",
                        "{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, immutable: true, data: {a: ours}}"));
        assertThat(Trees.labels(api.get(path))).containsKey("nsmith.dev/locked");

        api.delete(Api.RULES + "/frozen");

        await().until(() -> !Trees.labels(api.get(path)).containsKey("nsmith.dev/locked"));
        furniture.awaitEvent("frozen", "Warning ProvisioningFailed");
        assertThat(Trees.annotations(api.get(path)).get(Furniture.MARK)).contains("theirs");
        api.delete(path);
    }

    @Test
    void anObjectThatIsMadeAnewKeepsOthersLabelsAndOneThatWasDeletedOrReplacedGetsItsEvent() {
        String binding =
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: %s}}";
        api.createNamespace("anew");
        cluster.applyRule("anew", spec("anew", "", binding.formatted("view"), Furniture.configMapNamed("m")));
        api.patch(Furniture.binding("anew", "b"), "{metadata: {labels: {theirs: kept}}}");

        cluster.applyRule("anew", spec("anew", "", binding.formatted("edit"), Furniture.configMapNamed("m")));
        assertThat(Trees.labels(furniture.awaitField(Furniture.binding("anew", "b"), "/roleRef/name", "edit")))
                .containsEntry("theirs", "kept");
        cluster.audit().awaitQuiet();
        assertThat(furniture.events("anew")).isEmpty();

        api.delete(Furniture.binding("anew", "b"));
        api.put(
                configMap("anew", "m"),
                Trees.parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {a: theirs}}"));
        await().untilAsserted(() -> assertThat(
                        api.list(Api.NAMESPACES + "/anew/events").toString())
                .contains("repaired RoleBinding b", "repaired ConfigMap m (rule anew): data.a"));
    }

    @Test
    void aBacklogReadsFewObjectsAndStillLeavesSomeoneElsesAlone() {
        Api.inParallel(120, index -> api.createNamespace("many-" + index));
        IntStream.range(0, 12)
                .forEach(index -> api.create(
                        "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: many-%d, name: surveyed, labels: {%s: x}}}"
                                .formatted(10 * index, index % 2 == 0 ? Furniture.MARK : "a")));
        Audit.Mark start = cluster.audit().awaitQuiet();

        cluster.applyRule("many", spec("many-", "", Furniture.configMapNamed("surveyed")));

        furniture.awaitField(Api.RULES + "/many", "/status/problems", "{ForeignObject: 12}");
        assertThat(cluster.audit().writesSince(start))
                .filteredOn(write -> write.resource().equals("configmaps"))
                .hasSize(108)
                .allMatch(AuditEvent::succeeded);
        assertThat(cluster.audit().requestsSince(start, Audit.NSMITH))
                .filteredOn(read -> read.name().equals("surveyed") && read.status() == 404)
                .hasSizeLessThan(108);
        api.delete(Api.RULES + "/many");
        await().until(() -> api.list("/api/v1/configmaps?fieldSelector=metadata.name=surveyed")
                        .size()
                == 12);
    }

    @Test
    void aForgedMarkGivesNoRoleThatItsMakerCouldNotBind() {
        api.createNamespace("forged");
        cluster.applyRule(
                "forged",
                spec(
                        "forged",
                        "",
                        "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: ours}, roleRef: {kind: ClusterRole, name: view}}"));
        ObjectNode mark =
                (ObjectNode) Trees.parse(Trees.annotations(furniture.awaitObject(Furniture.binding("forged", "ours")))
                        .get(Furniture.MARK));
        mark.put("name", "mine")
                .put("prune", false)
                .put("adopted", true)
                .set("replaced", Trees.parse("{/roleRef/name: edit}"));

        api.create(Trees.of(Map.of(
                "apiVersion",
                "rbac.authorization.k8s.io/v1",
                "kind",
                "RoleBinding",
                "roleRef",
                Map.of("kind", "ClusterRole", "name", "view"),
                "metadata",
                Map.of(
                        "namespace",
                        "forged",
                        "name",
                        "mine",
                        "labels",
                        Map.of(Furniture.MARK, "true"),
                        "annotations",
                        Map.of(Furniture.MARK, mark.toString())))));

        await().until(() ->
                Trees.annotations(api.get(Furniture.binding("forged", "mine"))).isEmpty());
        assertThat(api.get(Furniture.binding("forged", "mine"))
                        .at("/roleRef/name")
                        .asText())
                .isEqualTo("view");
    }

    @Test
    void aServiceAccountsListsAreSetsOfWhichOnlyOurEntriesAreOurs() {
        String account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, imagePullSecrets: [%s]}";
        String path = core("robots", "serviceaccounts", "robot");
        api.createNamespace("robots");
        cluster.applyRule("robots", spec("robots", "", account.formatted("{name: one}, {name: two}")));
        Audit.Mark start = cluster.audit().awaitQuiet();

        api.patch(path, "[{op: add, path: /imagePullSecrets/1, value: {name: theirs}}]");
        cluster.audit().awaitQuiet();
        assertThat(furniture.writesIn("robots", start)).isEmpty();

        api.patch(path, "[{op: remove, path: /imagePullSecrets/0}]");
        furniture.awaitField(path, "/imagePullSecrets", "[{name: theirs}, {name: two}, {name: one}]");
        cluster.applyRule("robots", spec("robots", "", account.formatted("{name: one}")));
        furniture.awaitField(path, "/imagePullSecrets", "[{name: theirs}, {name: one}]");
        cluster.applyRule("robots", spec("robots", "", account.formatted("")));
        await().until(() -> !api.get(path).has("imagePullSecrets"));
    }

    @Test
    void anObjectThatAFinalizerHoldsIsStillRepairedWithAnEventAndReported() {
        String path = core("finalized", "resourcequotas", "q");
        api.createNamespace("finalized");
        cluster.applyRule("finalized", spec("finalized", "", QUOTA.formatted("pods: '2'")));

        api.patch(path, "{metadata: {finalizers: [example.com/hold]}}");
        api.delete(path);
        api.patch(path, "{spec: {hard: {pods: '999'}}}");

        String held = Furniture.uid(furniture.awaitField(path, "/spec/hard", "{pods: '2'}"));
        furniture.awaitReady("finalized", "AppliedWithWarnings", "example.com/hold");
        furniture.awaitField(Api.RULES + "/finalized", "/status/problems", "{Terminating: 1}");
        furniture.awaitEvent("finalized", "Normal Repaired");
        assertThat(api.list(Api.NAMESPACES + "/finalized/events").toString())
                .contains("repaired ResourceQuota q (rule finalized): spec.hard.pods");
        assertThat(serve.metric("nsmith_rule_namespaces", "rule=\"finalized\"", "state=\"problem\""))
                .isOne();

        api.patch(path, "{metadata: {finalizers: null}}");
        await().until(() -> !List.of("", held).contains(Furniture.uid(api.get(path))));
        await().until(() -> !api.get(Api.RULES + "/finalized").path("status").has("problems"));
    }

    @Test
    void aSecretsStringDataIsRepairedAndNoValueIsEverShown() {
        String secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: %s}}";
        String path = core("secretive", "secrets", "login");
        api.createNamespace("secretive");
        api.send(
                "POST",
                Api.NAMESPACES + "/secretive/secrets",
                "application/yaml",
                "---\n" + secret.formatted("theirs-hunter"));
        String rule = rule("secretive", spec("secretive", "adopt: true,", secret.formatted("ours-hunter")));
        List<String> shown = new ArrayList<>();
        for (String command : List.of(
                "plan",
                "plan -o=json",
                "explain secretive",
                "explain secretive -o=json",
                "explain secretive -o=yaml")) {
            shown.add(cluster.nsmith(command.split(" "))
                    .with("--with", "-")
                    .stdin(rule)
                    .run()
                    .toString());
        }
        assertThat(shown.get(0))
                .contains("~ data.password = \"(hidden)\" -> \"(hidden)\"", "replaces data.password for good");
        assertThat(shown.get(4)).contains("password: \"(hidden)\"");

        api.apply(rule);
        furniture.awaitField(path, "/data/password", base64("ours-hunter"));
        api.patch(path, "{stringData: {password: drifted-hunter}}");
        furniture.awaitField(path, "/data/password", base64("ours-hunter"));
        furniture.awaitEvent("secretive", "Normal Repaired");
        String more = rule.replace("{password:", "{added: more-hunter, password:");
        api.patch(path, "{stringData: {added: their-hunter}}");
        assertThat(cluster.nsmith("plan", "--with", "-").stdin(more).run().out())
                .contains("replaces data.added for good");
        shown.add(cluster.nsmith("explain", "secretive", "-o=yaml", "--with", "-")
                .stdin(rule.replace("stringData", "stringdata"))
                .run()
                .toString());
        StandInWebhook quoting = StandInWebhook.validating(
                api,
                "quoting",
                "secrets",
                request -> StandInWebhook.reject("weak: " + request.at("/object/data") + " next-hunter"));
        try (quoting) {
            shown.addAll(api.apply(rule.replace("ours-", "next-")).warnings());
            furniture.awaitReady("secretive", "False", "weak");
        }
        shown.add(
                api.attempt().apply(rule.replace("ours-hunter", "'a${hunter'")).message());
        shown.addAll(List.of(
                serve.log(),
                api.get(path).path("metadata").toString(),
                api.get(Api.RULES + "/secretive").path("status").toString(),
                api.list(Api.NAMESPACES + "/secretive/events").toString()));

        assertThat(shown)
                .allSatisfy(text -> assertThat(text)
                        .doesNotContain(
                                "hunter", base64("ours-hunter"), base64("theirs-hunter"), base64("next-hunter")));
        api.delete(Api.RULES + "/secretive");
        await().until(() -> Trees.annotations(api.get(path)).isEmpty());
        assertThat(api.get(path).path("data").has("password")).isTrue();
    }

    @Test
    void aRuleInAuditModeCountsWhatItWouldChangeAndLeavesAllAsItIs() {
        String rule = "{includeNames: [^audited-], mode: %s, labels: {%s}, resources: [%s]}";
        List.of("audited-a", "audited-b").forEach(api::createNamespace);
        Audit.Mark start = cluster.audit().awaitQuiet();

        JsonNode status = cluster.applyRule("audited", rule.formatted("Audit", "a: b", QUOTA.formatted("pods: '2'")))
                .path("status");

        assertThat(List.of(
                        status.path("matchedNamespaces").asInt(),
                        status.path("wouldChange").asInt()))
                .containsExactly(2, 2);
        assertThat(serve.metric("nsmith_rule_namespaces", "rule=\"audited\"", "state=\"would_change\""))
                .isEqualTo(2);
        assertThat(serve.metric("nsmith_rule_ready", "rule=\"audited\"")).isOne();
        assertThat(api.createNamespace("audited-c").labels()).doesNotContainKey("a");
        assertThat(cluster.audit().writesSince(start))
                .noneMatch(write -> write.namespace().startsWith("audited-"));

        assertThat(cluster.applyRule("audited", rule.formatted("Enforce", "a: b", QUOTA.formatted("pods: '2'")))
                        .path("status")
                        .has("wouldChange"))
                .isFalse();
        assertThat(cluster.applyRule("audited", rule.formatted("Audit", "a: b", QUOTA.formatted("pods: '2'")))
                        .at("/status/wouldChange")
                        .asInt(-1))
                .isZero();
        Audit.Mark paused = cluster.audit().awaitQuiet();
        api.patch(core("audited-a", "resourcequotas", "q"), "{spec: {hard: {pods: '9'}}}");
        furniture.awaitField(Api.RULES + "/audited", "/status/wouldChange", "1");
        assertThat(cluster.applyRule("audited", rule.formatted("Audit", "a: c", ""))
                        .at("/status/wouldChange")
                        .asInt())
                .isEqualTo(3);

        await().during(Duration.ofSeconds(3))
                .until(() -> cluster.audit().writesSince(paused).stream()
                        .noneMatch(write -> write.namespace().startsWith("audited-")));
        api.delete(Api.RULES + "/audited");
        furniture.awaitGone(core("audited-a", "resourcequotas", "q"));
        await().untilAsserted(() -> assertThat(serve.metrics()).doesNotContain("rule=\"audited\""));
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
