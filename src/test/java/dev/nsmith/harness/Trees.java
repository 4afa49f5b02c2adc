package dev.nsmith.harness;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Kubernetes objects as Jackson trees. It shares no code with the product, whose output it judges. */
public final class Trees {
    static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(20_000).build())
            .build());
    private static final ObjectMapper YAML = new YAMLMapper();

    private Trees() {}

    /** Reads JSON, or one YAML document. */
    public static JsonNode parse(String text) {
        boolean json = text.matches("(?s)\\s*(\\[\\s*)?\\{\\s*\".*");
        return Io.call(() -> (json ? JSON : YAML).readTree(text));
    }

    /** Reads every YAML document that is not empty. */
    public static List<JsonNode> parseAll(String yaml) {
        return Io.call(() ->
                        YAML.readValues(YAML.createParser(yaml), JsonNode.class).readAll())
                .stream()
                .filter(document -> document != null && document.isObject())
                .toList();
    }

    /** A tree of maps, lists and plain values. */
    public static JsonNode of(Object value) {
        return JSON.valueToTree(value);
    }

    public static String name(JsonNode object) {
        return object.at("/metadata/name").asText();
    }

    public static Map<String, String> labels(JsonNode object) {
        return strings(object.at("/metadata/labels"));
    }

    public static Map<String, String> annotations(JsonNode object) {
        return strings(object.at("/metadata/annotations"));
    }

    static Map<String, String> strings(JsonNode map) {
        Map<String, String> strings = new TreeMap<>();
        map.properties()
                .forEach(entry -> strings.put(entry.getKey(), entry.getValue().asText()));
        return strings;
    }
}
