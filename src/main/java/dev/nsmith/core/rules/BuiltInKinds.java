package dev.nsmith.core.rules;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The fields of Kubernetes' own namespaced kinds, from its OpenAPI description. In {@code built-in-kinds.json} a field's
 * type is empty for a plain value, and has a {@code *} in front for each list or map around it.
 */
public final class BuiltInKinds {
    private static final JsonNode SCHEMA = Json.resource(BuiltInKinds.class, "built-in-kinds.json");
    private static final JsonNode TYPES = SCHEMA.path("types");
    private static final List<Kind> KINDS = SCHEMA.path("kinds")
            .propertyStream()
            .map(kind -> Kind.of(kind.getKey().split(" ", 2)[0], kind.getKey().split(" ", 2)[1]))
            .toList();
    private static final Pattern QUANTITY =
            Pattern.compile("\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\\d+)?\\s*");

    private BuiltInKinds() {}

    /** For a kind that Kubernetes lacks in one of its own groups, the one that was probably meant. */
    public static Optional<Kind> meantBy(Kind kind) {
        List<String> names = KINDS.stream().map(Kind::name).toList();
        return !isOwnGroup(kind) || KINDS.contains(kind)
                ? Optional.empty()
                : Spelling.nearest(kind.name(), names)
                        .flatMap(name -> KINDS.stream()
                                .filter(known -> known.name().equals(name))
                                .findFirst());
    }

    /** What to do about a kind that is not served. */
    public static String remedy(Kind kind) {
        return meantBy(kind)
                .map(meant -> "did you mean " + meant.name()
                        + (meant.apiVersion().equals(kind.apiVersion()) ? "" : " of " + meant.apiVersion()) + "?")
                .orElse(isOwnGroup(kind) ? "check its spelling and apiVersion" : "install its CRD");
    }

    public static void check(JsonNode manifest, FieldPath path, Consumer<Finding> warn) {
        Kind kind = Kind.of(manifest);
        Field root = new Field(manifest, path, new ArrayList<>(), List.of());
        if (KINDS.contains(kind)) {
            check(root, typeOf(kind));
        } else if (isOwnGroup(kind)) {
            root.get("kind").error(kind.apiVersion() + " has no kind " + kind.name() + "; " + remedy(kind));
        }
        root.errors().forEach(warn);
    }

    public static boolean isQuantity(Kind kind, JsonPointer field) {
        String type = typeOf(kind);
        for (JsonPointer rest = field; !rest.matches(); rest = rest.tail()) {
            type = typeWithin(type, rest.getMatchingProperty());
        }
        return type.equals("Quantity");
    }

    /** A CRD's group must have a dot. */
    private static boolean isOwnGroup(Kind kind) {
        return !kind.group().contains(".")
                || KINDS.stream().anyMatch(known -> known.group().equals(kind.group()));
    }

    private static String typeOf(Kind kind) {
        return SCHEMA.path("kinds").path(kind.apiVersion() + " " + kind.name()).asText();
    }

    /** The type of a field, an entry or an item. */
    private static String typeWithin(String type, String name) {
        return type.startsWith("*")
                ? type.substring(1)
                : TYPES.path(type).path(name).asText();
    }

    private static void check(Field value, String type) {
        String text = value.json().asText();
        if (type.equals("Quantity")
                && !text.contains("${")
                && !QUANTITY.matcher(text).matches()) {
            value.refuse("is not a quantity; write it like 4Gi, 4G or 500m");
        } else if (type.startsWith("*") || (TYPES.has(type) && value.json().isObject())) {
            List<String> fields = Json.fieldNames(TYPES.path(type)).toList();
            for (Field part : value.parts()) {
                if (type.startsWith("*") || fields.contains(part.name())) {
                    check(part, typeWithin(type, part.name()));
                } else {
                    part.refuseUnlessAmong(fields);
                }
            }
        }
    }
}
