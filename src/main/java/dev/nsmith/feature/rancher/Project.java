package dev.nsmith.feature.rancher;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One of Rancher's Project objects.
 *
 * @param name what a rule calls it: {@code System} or {@code Default} if Rancher labels it so, or its display name
 */
record Project(ProjectId id, String name, boolean builtIn) {
    static final Kind KIND = Kind.of("management.cattle.io/v3", "Project");
    static final String SYSTEM = "System";
    static final String DEFAULT = "Default";

    /** Null for one that is being deleted, or whose id no namespace could carry. */
    static @Nullable Project from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        ProjectId id = ProjectId.parse(Json.namespace(object) + ":" + Json.name(object));
        if (id == null || metadata.hasNonNull("deletionTimestamp")) {
            return null;
        }
        for (String builtIn : List.of(SYSTEM, DEFAULT)) {
            String label = "authz.management.cattle.io/" + builtIn.toLowerCase(Locale.ROOT) + "-project";
            if (metadata.path("labels").path(label).asText().equals("true")) {
                return new Project(id, builtIn, true);
            }
        }
        return new Project(id, Text.shorten(object.at("/spec/displayName").asText(), 1000), false);
    }
}
