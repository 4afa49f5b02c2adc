package dev.nsmith.policies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.model.Syntax;
import dev.nsmith.util.Json;
import java.util.Map;
import java.util.Optional;

/**
 * A Policy as its author wrote it.
 *
 * @param statusDigest see {@link RootStatus#digest}
 */
record Root(Ref ref, String uid, long generation, Content content, String statusDigest) implements Policy {
    /** What replicas are made from. Nothing may change the tree. */
    record Content(Map<String, String> labels, Map<String, String> annotations, JsonNode spec) {}

    static Root from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        Map<String, String> annotations = Json.stringMap(metadata.path("annotations"));
        annotations.remove(Ocm.LAST_APPLIED);
        return new Root(
                Ref.of(object),
                metadata.path("uid").asText(),
                metadata.path("generation").asLong(),
                new Content(Json.stringMap(metadata.path("labels")), annotations, object.path("spec")),
                RootStatus.digest(object.path("status")));
    }

    boolean disabled() {
        return content.spec.path("disabled").booleanValue();
    }

    boolean enforces() {
        return content.spec.path("remediationAction").asText().equalsIgnoreCase("enforce");
    }

    /** Why no replica can be made of it. The upstream CRD refuses all but the first, but a hub may have another. */
    Optional<String> fault() {
        if (!Syntax.isLabelValue(ref.replicaName())) {
            return Optional.of(
                    "its namespace and name have " + (ref.replicaName().length() - 1)
                            + " characters together, and the label on a replica holds 62; give it a shorter name");
        }
        if (!content.spec.path("disabled").isBoolean()) {
            return Optional.of("spec.disabled must be true or false");
        }
        JsonNode templates = content.spec.path(Ocm.TEMPLATES);
        if (!templates.isArray()
                || !templates
                        .valueStream()
                        .allMatch(template -> template.path("objectDefinition").isObject())) {
            return Optional.of("spec.policy-templates must be a list whose entries each have an objectDefinition");
        }
        return Optional.empty();
    }
}
