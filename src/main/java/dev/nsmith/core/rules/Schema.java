package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import java.util.List;
import java.util.function.Function;

/** The OpenAPI type of a rule's field, from which come the CRD, the JSON Schema and the fields that a file may have. */
public record Schema(ObjectNode json) {
    /** For a file that holds no rules. */
    public static final Schema NONE = object("");

    public static Schema text(String description) {
        return of("string", description);
    }

    /** The rule's own parser checks it, since a CRD can give a field only one type. */
    static Schema any(String description) {
        return new Schema(
                Json.object().put("description", description).put("x-kubernetes-preserve-unknown-fields", true));
    }

    public static Schema flag(String description) {
        return of("boolean", description);
    }

    public static Schema integer(String description) {
        return of("integer", description).and("format", "int32");
    }

    public static Schema object(String description) {
        return of("object", description);
    }

    public static Schema list(String description, Schema item) {
        return of("array", description).and("items", item.json);
    }

    public static Schema texts(String description) {
        return list(description, text(""));
    }

    public static Schema map(String description, Schema value) {
        return object(description).and("additionalProperties", value.json);
    }

    /** An object with the fields {@code labels} and {@code annotations}. Their description has a place for that word. */
    public static Schema keys(String description, Function<String, Schema> type, String ofEach) {
        return object(description)
                .with("labels", type.apply(ofEach.formatted("labels")))
                .with("annotations", type.apply(ofEach.formatted("annotations")));
    }

    public static Schema textMap(String description) {
        return map(description, text(""));
    }

    public Schema with(String field, Schema type) {
        ObjectNode next = json.deepCopy();
        next.withObjectProperty("properties").set(field, type.json);
        return new Schema(next);
    }

    public Schema requiring(String... fields) {
        return and("required", List.of(fields));
    }

    /** With one more OpenAPI keyword. */
    public Schema and(String keyword, Object value) {
        return new Schema(json.deepCopy().set(keyword, value instanceof JsonNode tree ? tree : Json.tree(value)));
    }

    /** Whether this place, counted from here, holds a boolean or a number. */
    public boolean isTyped(FieldPath path) {
        return List.of("boolean", "integer").contains(at(path).path("type").asText());
    }

    /** Notes an error for each field that this type lacks, at any depth. */
    void refuseUnknown(Field field) {
        refuseUnknown(json, field);
    }

    private static void refuseUnknown(JsonNode type, Field field) {
        if (type.has("properties")) {
            field.allowing(Json.fieldNames(type.path("properties")).toList());
            type.path("properties").forEachEntry((name, inner) -> refuseUnknown(inner, field.get(name)));
        } else if (type.has("items") && field.json().isArray()) {
            field.parts().forEach(item -> refuseUnknown(type.path("items"), item));
        }
    }

    private JsonNode at(FieldPath path) {
        if (path.parent() == null) {
            return json;
        }
        JsonNode holder = at(path.up());
        return path.index() >= 0
                ? holder.path("items")
                : holder.path("properties").path(path.name());
    }

    private static Schema of(String type, String description) {
        return new Schema((description.isEmpty() ? Json.object() : Json.object().put("description", description))
                .put("type", type));
    }
}
