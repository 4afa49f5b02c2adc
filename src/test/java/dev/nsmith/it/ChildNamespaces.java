package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Trees;
import java.util.UUID;

/** Writes and reads ChildNamespaces. */
record ChildNamespaces(LocalCluster cluster) {
    static final String DELETE = "deletionPolicy: Delete";

    static String child(String parent, String name, String spec) {
        return "{apiVersion: nsmith.dev/v1, kind: ChildNamespace, metadata: {namespace: %s, name: %s}, spec: {%s}}"
                .formatted(parent, name, spec);
    }

    static String pathOf(String parent, String name) {
        return "/apis/nsmith.dev/v1/namespaces/" + parent + "/childnamespaces/" + name;
    }

    /** Its Ready condition, as "REASON: MESSAGE". */
    String state(String parent, String name) {
        JsonNode ready = cluster.api().get(pathOf(parent, name)).at("/status/conditions/0");
        return ready.path("reason").asText() + ": " + ready.path("message").asText();
    }

    void awaitState(String parent, String name, String... texts) {
        await().untilAsserted(() -> assertThat(state(parent, name)).as(name).contains(texts));
    }

    void create(String parent, String name, String spec) {
        cluster.api().create(child(parent, name, spec));
        awaitState(parent, name, "Created");
    }

    /** As if it had been made when the webhook would still have let it in. */
    void storePastTheWebhook(String parent, String name, String spec) {
        ObjectNode object = (ObjectNode) Trees.parse(child(parent, name, spec));
        object.withObjectProperty("metadata")
                .put("uid", UUID.randomUUID().toString())
                .put("creationTimestamp", "2026-01-01T00:00:00Z")
                .put("generation", 1);
        cluster.controlPlane().store("/registry/nsmith.dev/childnamespaces/" + parent + "/" + name, object);
    }

    boolean isDeleted(String namespace) {
        JsonNode object = cluster.api().namespace(namespace);
        return object.isMissingNode() || object.path("metadata").has("deletionTimestamp");
    }
}
