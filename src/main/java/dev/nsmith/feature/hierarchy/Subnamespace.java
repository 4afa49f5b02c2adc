package dev.nsmith.feature.hierarchy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Input;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Selection;
import org.jspecify.annotations.Nullable;

/**
 * HNS's object for a child namespace, which lives in the parent.
 *
 * @param pool the resource pool label, or empty
 */
public record Subnamespace(String namespace, String name, String resourceVersion, String pool) {
    public static final Kind KIND = Kind.of("dana.hns.io/v1", "Subnamespace");
    public static final String PLURAL = "subnamespaces";
    public static final String POOL_LABEL = "dana.hns.io/resourcepool";
    public static final Input<Subnamespace> ALL =
            Input.of(Selection.all(KIND), Subnamespace::from, Subnamespace::namespace, true);

    /** Null for one that is being deleted. */
    public static @Nullable Subnamespace from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return metadata.hasNonNull("deletionTimestamp")
                ? null
                : new Subnamespace(
                        Json.namespace(object),
                        Json.name(object),
                        Json.resourceVersion(object),
                        metadata.path("labels").path(POOL_LABEL).asText(""));
    }
}
