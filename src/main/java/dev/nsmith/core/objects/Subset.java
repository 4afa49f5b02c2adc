package dev.nsmith.core.objects;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Text;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares part of a manifest with the objects that a namespace gets. */
public final class Subset {
    private Subset() {}

    /** Empty if one of the objects has all that is expected. Otherwise, how the nearest differs. */
    public static List<String> differences(JsonNode expected, List<DesiredObject> objects, String namespace) {
        String kind = expected.path("kind").asText();
        String name = Json.name(expected);
        return objects.stream()
                .filter(object -> object.kind().name().equals(kind)
                        && (name.isEmpty() || object.id().name().equals(name)))
                .map(object -> differences(expected, object, namespace))
                .min(Comparator.comparingInt(List::size))
                .orElseGet(() -> List.of("expected " + (name.isEmpty() ? "a " + kind : kind + " " + name) + ", got "
                        + describe(objects)));
    }

    private static String describe(List<DesiredObject> objects) {
        List<String> ids =
                objects.stream().map(object -> object.id().toString()).toList();
        return ids.isEmpty() ? "no object" : "only " + String.join(", ", ids);
    }

    private static List<String> differences(JsonNode part, DesiredObject object, String namespace) {
        Kind kind = object.kind();
        Kind served = kind.version().equals(Kind.SERVED) ? new Kind(kind.group(), "v1", kind.name()) : kind;
        ObjectNode actual = served.newObject("", "")
                .<ObjectNode>setAll(Secrets.asStored(object.manifest()))
                .deepCopy();
        actual.withObjectProperty("metadata").put("namespace", namespace);
        ObjectNode expected =
                Json.object().put("apiVersion", served.apiVersion()).setAll((ObjectNode) part);
        return compare(Secrets.asStored(expected), actual, JsonPointer.empty())
                .map(field ->
                        object.id() + ": " + field.name() + ": expected " + shown(field.from(), field.path(), object)
                                + ", got " + shown(field.to(), field.path(), object))
                .toList();
    }

    /** A map may have more fields, but a list no more items. Null means absent, and 50 is the same as "50". */
    private static Stream<ObjectChange.FieldChange> compare(JsonNode expected, JsonNode actual, JsonPointer path) {
        if (expected.isObject() && (actual.isObject() || (actual.isMissingNode() && !expected.isEmpty()))) {
            return expected.propertyStream()
                    .flatMap(field -> compare(
                            field.getValue(), actual.path(field.getKey()), path.appendProperty(field.getKey())));
        }
        if (expected.isArray() && actual.isArray() && expected.size() == actual.size()) {
            return IntStream.range(0, expected.size())
                    .boxed()
                    .flatMap(index -> compare(expected.get(index), actual.get(index), path.appendIndex(index)));
        }
        boolean agrees = expected.isNull()
                ? actual.isMissingNode()
                : expected.isValueNode()
                        && actual.isValueNode()
                        && expected.asText().equals(actual.asText());
        return agrees ? Stream.empty() : Stream.of(new ObjectChange.FieldChange(path.toString(), expected, actual));
    }

    private static String shown(JsonNode value, String path, DesiredObject object) {
        if (value.isNull() || value.isMissingNode()) {
            return "none";
        }
        return Secrets.isHidden(object.kind(), object.manifest(), path)
                ? Secrets.HIDDEN.asText()
                : Text.shorten(value.toString(), 300);
    }
}
