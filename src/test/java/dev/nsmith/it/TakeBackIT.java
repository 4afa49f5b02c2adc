package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TakeBackIT {
    private static final String RECORD = "nsmith.dev/managed";
    private static final String NAME = "kubernetes.io/metadata.name";
    /** Longer than the wait below, so that a wrong take-back would have happened by then. */
    private static final Duration PAST_THE_WAIT = Duration.ofSeconds(4);

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static Serve serve;
    private static Api admin;
    private static Api alice;

    @BeforeAll
    static void install() {
        cluster.install();
        serve = cluster.serve("--take-back-after", "2s");
        admin = cluster.api();
        alice = cluster.tenant("alice");
    }

    @Test
    void aRuleDeletedDuringAnOutageIsTakenBackAndWhatWasThereFirstStays() {
        admin.createNamespace("down-a", "first=r", "replaced=mine");
        cluster.applyRule("down", "{includeNames: ['^down-'], labels: {first: r, replaced: r, added: r}}");
        cluster.applyRule("down-kept", "{includeNames: ['^down-'], prune: false, labels: {kept: r}}");
        assertThat(labels("down-a")).isEqualTo(Map.of("first", "r", "replaced", "r", "added", "r", "kept", "r"));

        serve.stop();
        cluster.kubectl("delete", "nsrule", "down", "down-kept").ok();
        serve.start();

        await().untilAsserted(() ->
                assertThat(labels("down-a")).isEqualTo(Map.of("first", "r", "replaced", "mine", "kept", "r")));
        assertThat(admin.annotations("down-a")).isEmpty();
    }

    @Test
    void aRenamedKeyStaysWhenItsRuleGoes() {
        String spec =
                "{includeNames: [^rename-], when: 'has(labels.squad)', maxTakeBack: 0, labels: {team: '${labels.squad}'}%s}";
        cluster.applyRule("rename", spec.formatted(""));
        alice.createNamespace("rename-a", "squad=pay");

        cluster.applyRule("rename", spec.formatted(", remove: {labels: [squad]}"));
        alice.createNamespace("rename-b", "squad=ads");

        assertThat(labels("rename-b")).isEqualTo(Map.of("team", "ads"));
        await().untilAsserted(() -> assertThat(labels("rename-a")).isEqualTo(Map.of("team", "pay")));
        assertThat(cluster.nsmith("plan", "--without", "rename").ok().out()).doesNotContain("rename-");
        assertThat(admin.annotations("rename-a")).isEmpty();
    }

    @Test
    void aNamespaceThatStopsMatchingLosesTheKeysInThatRequest() {
        cluster.applyRule("gold", "{selector: {matchLabels: {tier: gold}}, labels: {perk: x}}");
        alice.createNamespace("stops-a", "tier=gold");

        Reply reply = alice.label("stops-a", "tier=tin");

        assertThat(reply.labels()).doesNotContainKey("perk");
        assertThat(reply.annotations()).isEmpty();
    }

    @Test
    void aDefaultFollowsEditsUntilAUserSetsAnotherValue() {
        String spec = "{includeNames: ['^follow-'], defaults: {labels: {env: %s}}}";
        cluster.applyRule("follow", spec.formatted("dev"));
        alice.createNamespace("follow-a");
        alice.createNamespace("follow-b");
        alice.label("follow-b", "env=prod");

        cluster.applyRule("follow", spec.formatted("test"));

        await().untilAsserted(() -> assertThat(labels("follow-a")).containsEntry("env", "test"));
        assertThat(labels("follow-b")).containsEntry("env", "prod");
    }

    @Test
    void aRenameAForcedReplaceAnInvalidEditAndLosingTheCrdStripNothing() {
        String map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: about}, data: {by: %s}}";
        String spec = "{includeNames: ['^keep-'], labels: {team: r}, defaults: {labels: {env: dev}}, resources: [%s]}"
                .formatted(map.formatted("r"));
        String manifest = "{apiVersion: nsmith.dev/v1, kind: NamespaceRule, metadata: {name: renamed}, spec: %s}";
        cluster.applyRule("original", spec);
        cluster.applyRule(
                "base",
                "{priority: -1, includeNames: ['^keep-'], labels: {team: base}, resources: [%s]}"
                        .formatted(map.formatted("base")));
        alice.createNamespace("keep-a");
        long start = admin.namespace("keep-a").at("/metadata/resourceVersion").asLong();

        Callable<Boolean> objectIsKept = () -> admin.get(Api.NAMESPACES + "/keep-a/configmaps/about")
                .at("/data/by")
                .asText()
                .equals("r");
        await().until(objectIsKept);

        admin.delete(Api.RULES + "/original");
        cluster.applyRule("renamed", spec);
        cluster.kubectl("replace", "--force", "-f", "-")
                .stdin("---\n" + manifest.formatted(spec))
                .ok();
        cluster.awaitRule("renamed");

        admin.delete(LocalCluster.VALIDATING);
        await().until(() -> admin.attempt()
                .patch(Api.RULES + "/renamed", "{spec: {includeNames: ['(']}}")
                .succeeded());
        assertThat(cluster.awaitRule("renamed")
                        .at("/status/conditions/0/reason")
                        .asText())
                .isEqualTo("Invalid");
        alice.label("keep-a", "mine=1");
        holdsPastTheWait(objectIsKept);

        cluster.applyRule("renamed", spec);
        cluster.kubectl("delete", "crd", "namespacerules.nsmith.dev").ok();
        holdsPastTheWait(objectIsKept);
        alice.label("keep-a", "mine=2");

        assertThat(versionsSince("keep-a", start))
                .isNotEmpty()
                .allSatisfy(
                        labels -> assertThat(labels).containsEntry("team", "r").containsEntry("env", "dev"));

        cluster.install();
        cluster.applyRule("renamed", spec);
        await().until(cluster::reachesWebhook);
    }

    @Test
    void aTenantChoosesNeitherTheCreatorNorAReplacedValue() {
        cluster.applyRule("owned", "{includeNames: ['^owned-'], labels: {team: r}, annotations: {by: '${user}'}}");
        String bobs =
                cluster.tenant("bob").createNamespace("owned-bob").annotations().get(RECORD);
        String forged = bobs.replace("owned-bob", "owned-a")
                .replace("\"labels\":", "\"replaced\":{\"labels\":{\"team\":\"evil\"}},\"labels\":");
        assertThat(forged).contains("bob", "evil");

        List<Reply> replies = new ArrayList<>(
                List.of(alice.create(withRecord("owned-a", forged)), alice.create(withRecord("owned-copy", bobs))));
        Stream.of("", "/status", "/finalize").forEach(part -> replies.add(forge(alice, part, forged)));
        Stream.of("", "/status", "/finalize").forEach(part -> replies.add(forge(alice, part, null)));

        assertThat(replies).allSatisfy(reply -> {
            assertThat(reply.annotations()).containsEntry("by", "alice");
            assertThat(reply.annotations().get(RECORD))
                    .contains("\"creator\":\"alice\"")
                    .doesNotContain("bob", "evil");
        });

        serve.stop();
        assertThat(alice.attempt().create(withRecord("owned-down", forged)).succeeded())
                .isFalse();
        assertThat(Stream.of("", "/status", "/finalize")
                        .map(part -> forge(alice.attempt(), part, forged).succeeded()))
                .containsOnly(false);
        assertThat(alice.attempt().label("owned-a", "mine=x").succeeded()).isFalse();
        assertThat(forge(admin, "", forged).annotations()).containsEntry(RECORD, forged);
        serve.start();
    }

    @Test
    void anAdministratorRestoresANamespaceWithItsRecord() {
        admin.createNamespace("restored-a", "team=mine");
        cluster.applyRule("restored", "{includeNames: ['^restored-'], labels: {team: r}}");
        String record = admin.annotations("restored-a").get(RECORD);
        admin.purgeNamespace("restored-a");

        admin.create(withRecord("restored-a", record));
        admin.delete(Api.RULES + "/restored");

        await().untilAsserted(() -> assertThat(labels("restored-a")).isEqualTo(Map.of("team", "mine")));
    }

    @Test
    void aGarbledOrLaterRecordFailsNoRequestAndTakesNothingBack() {
        cluster.applyRule("odd", "{includeNames: ['^odd-'], labels: {team: r}}");
        Stream.of("odd-garbled", "odd-later", "odd-sound").forEach(alice::createNamespace);
        admin.annotate("odd-garbled", RECORD + "={oops");
        admin.annotate("odd-later", RECORD + "={\"version\":2}");

        admin.delete(Api.RULES + "/odd");

        await().untilAsserted(() -> assertThat(labels("odd-sound")).isEmpty());
        cluster.audit().awaitQuiet();
        assertThat(alice.label("odd-garbled", "mine=x").labels()).containsEntry("team", "r");
        assertThat(alice.label("odd-later", "mine=x").labels()).containsEntry("team", "r");
        assertThat(admin.annotations("odd-later")).containsEntry(RECORD, "{\"version\":2}");
    }

    private static void holdsPastTheWait(Callable<Boolean> condition) {
        await().during(PAST_THE_WAIT).failFast(() -> !condition.call()).until(condition);
    }

    /** The labels of every version that was stored, so that a key which was gone for a moment shows. */
    private static List<Map<String, String>> versionsSince(String name, long version) {
        String watch = Api.NAMESPACES + "?watch=true&timeoutSeconds=1&fieldSelector=metadata.name=" + name
                + "&resourceVersion=" + version;
        return cluster.kubectl("get", "--raw", watch)
                .ok()
                .out()
                .lines()
                .map(event -> Trees.labels(Trees.parse(event).path("object")))
                .toList();
    }

    private static Map<String, String> labels(String namespace) {
        Map<String, String> labels = new HashMap<>(admin.labels(namespace));
        labels.remove(NAME);
        return labels;
    }

    private static JsonNode withRecord(String name, String record) {
        return Trees.of(Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Namespace",
                "metadata",
                Map.of("name", name, "labels", Map.of("team", "r"), "annotations", Map.of(RECORD, record))));
    }

    private static Reply forge(Api user, String subresource, String record) {
        ObjectNode namespace = (ObjectNode) admin.namespace("owned-a");
        ObjectNode annotations = namespace.withObject("/metadata/annotations").put(RECORD, record);
        if (record == null) {
            annotations.remove(RECORD);
        }
        return user.put(Api.NAMESPACES + "/owned-a" + subresource, namespace);
    }
}
