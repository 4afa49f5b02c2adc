package dev.nsmith.core.rules;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One of a rule's {@code resources}.
 *
 * @param manifest without {@code status} and {@code metadata.namespace}; never modified
 * @param values each text in the manifest that has a placeholder or an escape, by its JSON pointer
 */
public record ObjectTemplate(ObjectNode manifest, Map<JsonPointer, Template> values) {
    /** An annotation on the manifest: make the object, and then leave it alone. */
    public static final String CREATE_ONLY = "nsmith.dev/create-only";

    private static final Set<String> LOCKABLE = Set.of(
            "ResourceQuota",
            "LimitRange",
            "NetworkPolicy.networking.k8s.io",
            "ConfigMap",
            "Secret",
            "Role." + Kind.RBAC,
            "RoleBinding." + Kind.RBAC);

    public Kind kind() {
        return Kind.of(manifest);
    }

    public boolean createOnly() {
        return annotation(CREATE_ONLY).equals("true");
    }

    public boolean neverPruned() {
        return annotation(DesiredObject.PRUNE).equals("false");
    }

    /** Other kinds have controllers that must write them, and a create-only object is its users' to change. */
    public boolean isLockable() {
        return isLockable(kind()) && !createOnly();
    }

    public static boolean isLockable(Kind kind) {
        return LOCKABLE.contains(kind.toString());
    }

    /** "ResourceQuota default", with any placeholder as it was typed. */
    public String describe() {
        return kind().name() + " " + Json.name(manifest);
    }

    public boolean mayBeNamed(String name) {
        String own = Json.name(manifest);
        return own.equals(name) || own.contains("${");
    }

    public Stream<Template> templates() {
        return values.values().stream();
    }

    /** Each result replaces one text node. Outside the metadata, a placeholder that is the whole text keeps its type. */
    public ObjectNode render(Function<Placeholder, JsonNode> placeholders) {
        ObjectNode object = manifest.deepCopy();
        values.forEach((pointer, template) -> {
            JsonNode parent = object.at(pointer.head());
            JsonNode text = keepsType(pointer, template)
                    ? placeholders.apply(template.placeholders().get(0))
                    : TextNode.valueOf(template.render(
                            placeholder -> placeholders.apply(placeholder).asText()));
            if (parent instanceof ArrayNode array) {
                array.set(pointer.last().getMatchingIndex(), text);
            } else {
                ((ObjectNode) parent).set(pointer.last().getMatchingProperty(), text);
            }
        });
        return object;
    }

    public static boolean keepsType(JsonPointer field, Template value) {
        return value.isOnePlaceholder() && !field.getMatchingProperty().equals("metadata");
    }

    private String annotation(String key) {
        return manifest.at("/metadata/annotations").path(key).asText();
    }
}
