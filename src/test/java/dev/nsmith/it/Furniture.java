package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.Crd;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Trees;
import java.util.List;

/** Finds what nsmith puts into namespaces, and what it says about that. */
record Furniture(LocalCluster cluster) {
    static final String MARK = "nsmith.dev/provisioned";
    static final String PROJECT = "field.cattle.io/projectId";

    static String core(String namespace, String plural, String name) {
        return Api.NAMESPACES + "/" + namespace + "/" + plural + "/" + name;
    }

    static String configMap(String namespace, String name) {
        return core(namespace, "configmaps", name);
    }

    static String binding(String namespace, String name) {
        return "/apis/rbac.authorization.k8s.io/v1/namespaces/" + namespace + "/rolebindings/" + name;
    }

    static String broker(String namespace) {
        return Crd.BROKER.in(namespace) + "/default";
    }

    /** A ConfigMap, as a rule's {@code resources} hold it. */
    static String configMapNamed(String name) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: '%s'}, data: {a: ours}}".formatted(name);
    }

    /** The spec of a rule for the names with this prefix. Further fields end in a comma. */
    static String spec(String prefix, String moreFields, String... resources) {
        return "{includeNames: ['^%s'], %s resources: [%s]}"
                .formatted(prefix, moreFields, String.join(", ", resources));
    }

    static String rule(String name, String spec) {
        return "{apiVersion: nsmith.dev/v1, kind: NamespaceRule, metadata: {name: %s}, spec: %s}".formatted(name, spec);
    }

    static String uid(JsonNode object) {
        return object.at("/metadata/uid").asText();
    }

    JsonNode awaitObject(String path) {
        return await(path).until(() -> cluster.api().get(path), object -> !object.isMissingNode());
    }

    JsonNode awaitField(String path, String pointer, String yaml) {
        await().untilAsserted(() ->
                assertThat(cluster.api().get(path).at(pointer)).as(path).isEqualTo(Trees.parse(yaml)));
        return cluster.api().get(path);
    }

    void awaitGone(String path) {
        await(path + " to go").until(() -> !cluster.api().exists(path));
    }

    /** Waits for the rule's Ready condition, as "STATUS REASON: MESSAGE", to hold these texts. */
    void awaitReady(String rule, String... texts) {
        await().untilAsserted(() -> {
            JsonNode ready = cluster.api().get(Api.RULES + "/" + rule).at("/status/conditions/0");
            assertThat(ready.path("status").asText() + " "
                            + ready.path("reason").asText() + ": "
                            + ready.path("message").asText())
                    .contains(texts);
        });
    }

    /** The namespace's Events, each as "TYPE REASON". */
    List<String> events(String namespace) {
        return cluster.api().list(Api.NAMESPACES + "/" + namespace + "/events").stream()
                .map(event ->
                        event.path("type").asText() + " " + event.path("reason").asText())
                .toList();
    }

    void awaitEvent(String namespace, String typeAndReason) {
        await().untilAsserted(() -> assertThat(events(namespace)).contains(typeAndReason));
    }

    /** What nsmith tried to write to objects in a namespace, Events aside, each as "VERB RESOURCE". */
    List<String> writesIn(String namespace, Audit.Mark since) {
        return cluster.audit().writesSince(since).stream()
                .filter(write -> write.namespace().equals(namespace))
                .filter(write -> !List.of("events", "namespaces").contains(write.resource()))
                .map(write -> write.verb() + " " + write.resource())
                .toList();
    }

    /** Makes a Rancher project. {@code builtIn} is system, default or empty. */
    void project(String clusterId, String name, String displayName, String builtIn) {
        String labels = builtIn.isEmpty() ? "" : "authz.management.cattle.io/" + builtIn + "-project: 'true'";
        cluster.api().apply("""
                {apiVersion: v1, kind: Namespace, metadata: {name: %s}}
                ---
                apiVersion: management.cattle.io/v3
                kind: Project
                metadata: {namespace: %s, name: %s, labels: {%s}}
                spec: {clusterName: %s, displayName: %s}
                """.formatted(clusterId, clusterId, name, labels, clusterId, displayName));
    }

    void awaitProject(String namespace, String id) {
        await().untilAsserted(
                        () -> assertThat(cluster.api().annotations(namespace)).containsEntry(PROJECT, id));
        assertThat(cluster.api().labels(namespace)).containsEntry(PROJECT, id.split(":", 2)[1]);
    }
}
