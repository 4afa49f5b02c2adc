package dev.nsmith.kube.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Kubernetes objects travel as JSON trees, so that fields we do not know survive. */
public final class Json {
    public static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    // A mark is anyone's to write, and its keys must not pile up in a shared table.
                    .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final ObjectWriter SORTED = MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    /** An object's {@code metadata.name}. This and the three below are empty for a field that is absent or null. */
    public static String name(JsonNode object) {
        return metadata(object, "name");
    }

    public static String namespace(JsonNode object) {
        return metadata(object, "namespace");
    }

    public static String uid(JsonNode object) {
        return metadata(object, "uid");
    }

    public static String resourceVersion(JsonNode object) {
        return metadata(object, "resourceVersion");
    }

    private static String metadata(JsonNode object, String field) {
        return object.path("metadata").path(field).asText("");
    }

    /** A tree of maps, lists, records and scalars. */
    public static JsonNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** The tree that the text holds, or a missing node if it is not JSON. */
    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            return MissingNode.getInstance();
        }
    }

    /** A file of ours, beside that class. */
    public static JsonNode resource(Class<?> beside, String name) {
        try (InputStream in = beside.getResourceAsStream(name)) {
            return MAPPER.readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] bytes(JsonSerializable value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The same text for equal trees, whatever the order of their fields. */
    public static String canonical(JsonNode tree) {
        try {
            return SORTED.writeValueAsString(tree);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The digest of the {@link #canonical} text, which is never held whole. */
    public static String sha256(JsonNode tree) {
        MessageDigest digest = Text.newSha256();
        try {
            SORTED.writeValue(
                    new OutputStreamWriter(new DigestOutputStream(OutputStream.nullOutputStream(), digest), UTF_8),
                    tree);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** An object's fields as text; empty for anything that is not an object. */
    public static Map<String, String> stringMap(JsonNode node) {
        Map<String, String> map = new LinkedHashMap<>();
        node.forEachEntry((name, value) -> map.put(name, value.asText("")));
        return map;
    }

    /** The merge patch that turns an object's status into the wanted one, or empty if they are the same. */
    public static Optional<ObjectNode> statusPatch(JsonNode present, ObjectNode wanted) {
        return canonical(wanted).equals(canonical(present))
                ? Optional.empty()
                : Optional.of(object().set("status", replacing(present, wanted)));
    }

    /** A merge patch that sets all of {@code wanted}, and removes whatever else {@code present} has. */
    private static ObjectNode replacing(JsonNode present, ObjectNode wanted) {
        ObjectNode patch = object();
        present.fieldNames().forEachRemaining(patch::putNull);
        wanted.forEachEntry((name, value) ->
                patch.set(name, value instanceof ObjectNode map ? replacing(present.path(name), map) : value));
        return patch;
    }

    /** An object's field names; empty for anything that is not an object. */
    public static Stream<String> fieldNames(JsonNode node) {
        return node.propertyStream().map(Map.Entry::getKey);
    }

    /** An array's elements as text. */
    public static List<String> stringList(JsonNode node) {
        return node.valueStream().map(JsonNode::asText).toList();
    }
}
