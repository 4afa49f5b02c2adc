package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.TreeReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Policy as its author wrote it.
 *
 * @param statusDigest see {@link RootStatus#digest}
 */
record Root(Ref ref, String uid, long generation, Content content, String statusDigest) implements Policy {
    /** Room for the largest real policy: some 25,000 values beside a megabyte of text. */
    private static final int MAX_WEIGHT = 4 << 20;

    /** What replicas are made from. Nothing may change the tree. */
    record Content(Map<String, String> labels, Map<String, String> annotations, JsonNode spec) {
        static final Content TOO_LARGE = new Content(Map.of(), Map.of(), TextNode.valueOf("too large"));

        static Content of(JsonNode object) {
            JsonNode labels = object.at("/metadata/labels");
            Map<String, String> annotations = Json.stringMap(object.at("/metadata/annotations"));
            annotations.remove(Ocm.LAST_APPLIED);
            JsonNode spec = object.path("spec");
            long weight = TreeReader.weightOf(spec) + TreeReader.weightOf(Json.tree(List.of(labels, annotations)));
            return weight > MAX_WEIGHT ? TOO_LARGE : new Content(Json.stringMap(labels), annotations, spec);
        }
    }

    static Root from(JsonNode object) {
        return new Root(
                Ref.of(object),
                Json.uid(object),
                object.at("/metadata/generation").asLong(),
                Content.of(object),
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
        if (content.equals(Content.TOO_LARGE)) {
            return Optional.of(
                    "it is over the limit of 4 MiB, with each value counted as 100 bytes more than its text; split it");
        }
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
