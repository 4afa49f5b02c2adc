package dev.nsmith.objects;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The fields that a manifest sets, as JSON pointers. A list, and a map that is explicitly empty, count as one field. */
public record Fields(List<String> pointers) {
    static final Fields NONE = new Fields(List.of());

    private static final Set<String> IDENTITY = Set.of("/apiVersion", "/kind", "/metadata/name", "/metadata/namespace");
    /** These are shared with everyone who labels the object, so an empty one sets nothing. */
    private static final Set<String> SHARED = Set.of("/metadata/labels", "/metadata/annotations");

    static Fields of(JsonNode manifest) {
        List<String> pointers = new ArrayList<>();
        collect(manifest, JsonPointer.empty(), pointers);
        return new Fields(pointers.stream()
                .filter(pointer -> !IDENTITY.contains(pointer) && !SHARED.contains(pointer))
                .sorted()
                .toList());
    }

    private static void collect(JsonNode node, JsonPointer at, List<String> pointers) {
        if (node.isObject() && !node.isEmpty()) {
            node.properties().forEach(field -> collect(field.getValue(), at.appendProperty(field.getKey()), pointers));
        } else {
            pointers.add(at.toString());
        }
    }

    /** Equal for objects that agree on these fields. Servers drop empty lists and maps, so those count as absent. */
    String digest(JsonNode object) {
        ObjectNode values = Json.object();
        for (String pointer : pointers) {
            JsonNode value = object.at(pointer);
            values.set(
                    pointer,
                    value.isMissingNode() || (value.isContainerNode() && value.isEmpty())
                            ? NullNode.getInstance()
                            : value);
        }
        return Text.sha256(Json.canonical(values)).substring(0, 32);
    }

    /** Those of these fields and the others in which two versions of an object differ. */
    List<ObjectChange.FieldChange> changes(Fields others, JsonNode before, JsonNode after) {
        return Stream.concat(pointers.stream(), others.pointers.stream())
                .distinct()
                .sorted()
                .map(pointer -> new ObjectChange.FieldChange(pointer, before.at(pointer), after.at(pointer)))
                .filter(change -> !change.from().equals(change.to()))
                .toList();
    }

    /** Removes these fields, and each map that they leave empty. */
    void removeFrom(ObjectNode object) {
        for (String pointer : pointers) {
            JsonPointer at = JsonPointer.compile(pointer);
            while (!at.matches() && object.at(at.head()) instanceof ObjectNode parent) {
                parent.remove(at.last().getMatchingProperty());
                at = parent.isEmpty() ? at.head() : JsonPointer.empty();
            }
        }
    }

    void copy(JsonNode manifest, ObjectNode object) {
        for (String pointer : pointers) {
            ObjectNode parent = object;
            JsonPointer rest = JsonPointer.compile(pointer);
            for (; !rest.tail().matches(); rest = rest.tail()) {
                String name = rest.getMatchingProperty();
                parent = parent.get(name) instanceof ObjectNode child ? child : parent.putObject(name);
            }
            parent.set(rest.getMatchingProperty(), manifest.at(pointer).deepCopy());
        }
    }
}
