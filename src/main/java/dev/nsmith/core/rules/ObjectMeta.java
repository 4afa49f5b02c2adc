package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import java.util.List;

/** Tells what an author wrote in a manifest from what a cluster added, so that a dump reads like its source. */
final class ObjectMeta {
    private static final List<String> FIELDS = List.of(
            "name",
            "labels",
            "annotations",
            "namespace",
            "generateName",
            "finalizers",
            "ownerReferences",
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            "managedFields",
            "selfLink");

    static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private ObjectMeta() {}

    /** The manifest's name. It refuses a field that no metadata has. */
    static Field name(Field manifest) {
        return manifest.get("metadata").allowing(FIELDS).get("name");
    }

    /** A copy without status, without nulls, and with only the name, labels and annotations of its metadata. */
    static ObjectNode authored(JsonNode manifest) {
        ObjectNode copy = manifest instanceof ObjectNode object ? object.deepCopy() : Json.object();
        copy.remove("status");
        if (copy.get("metadata") instanceof ObjectNode metadata) {
            metadata.retain("name", "labels", "annotations");
            if (metadata.get("annotations") instanceof ObjectNode annotations) {
                annotations.remove(LAST_APPLIED);
            }
            metadata.removeIf(value -> value.isObject() && value.isEmpty());
        }
        dropNulls(copy);
        return copy;
    }

    private static void dropNulls(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.removeNulls();
        }
        node.forEach(ObjectMeta::dropNulls);
    }
}
