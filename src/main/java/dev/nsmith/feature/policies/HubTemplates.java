package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;

/** nsmith does not evaluate hub templates. It marks them, so that a cluster's agent never applies the raw text. */
final class HubTemplates {
    private static final String ERROR = Ocm.PREFIX + "hub-templates-error";
    private static final String DISABLE = Ocm.PREFIX + "disable-templates";
    /** What Go's {@code strconv.ParseBool} reads as true. */
    private static final Set<String> TRUE = Set.of("true", "True", "TRUE", "t", "T", "1");

    private HubTemplates() {}

    static boolean areDisabled(Root root) {
        return TRUE.contains(root.content().annotations().getOrDefault(DISABLE, ""));
    }

    static boolean areUsed(Root root) {
        return !areDisabled(root) && !withHubText(root.content().spec()).isEmpty();
    }

    /** Changes the spec in place. */
    static void mark(JsonNode spec) {
        for (JsonNode definition : withHubText(spec)) {
            definition
                    .withObject("/metadata/annotations", JsonNode.OverwriteMode.ALL, false)
                    .put(ERROR, "nsmith does not evaluate hub templates");
        }
    }

    /** Whether a replica's spec has a template that can be in force, and no raw text that an agent would apply. */
    static boolean lookResolved(JsonNode spec) {
        List<JsonNode> raw = withHubText(spec);
        return raw.size() < spec.path(Ocm.TEMPLATES).size()
                && raw.stream()
                        .allMatch(each -> each.at("/metadata/annotations").has(ERROR));
    }

    private static List<JsonNode> withHubText(JsonNode spec) {
        return spec.path(Ocm.TEMPLATES)
                .valueStream()
                .map(template -> template.path("objectDefinition"))
                .filter(definition -> definition.toString().contains("{{hub"))
                .toList();
    }
}
