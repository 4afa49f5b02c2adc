package dev.nsmith.engine.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.rules.FieldPath;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Map;

/**
 * One document of a file, or one item of a List.
 *
 * @param duplicateKeys each keeps its first value in the tree
 */
record Document(JsonNode json, Map<FieldPath, Integer> lines, List<Duplicate> duplicateKeys) {
    private static final List<String> LIST_FIELDS = List.of("apiVersion", "kind", "metadata", "items");

    record Duplicate(int line, Finding finding) {}

    String kind() {
        return json.path("kind").asText("");
    }

    /** Whether this is what remains of a List once its items are read. */
    boolean isList() {
        return kind().endsWith("List")
                && !json.hasNonNull("items")
                && Json.fieldNames(json).allMatch(LIST_FIELDS::contains);
    }

    /** Says that this is of another kind than the reader expected. */
    Finding unexpected(String expectation) {
        String instead = kind().isEmpty() ? ", but this has no kind" : ", not kind " + Text.quote(kind());
        return new Finding(FieldPath.ROOT, expectation + instead);
    }

    int line() {
        return line(FieldPath.ROOT);
    }

    /** For a field that is absent, the line of what should hold it. */
    int line(FieldPath path) {
        Integer line = lines.get(path);
        return line != null ? line : path.equals(FieldPath.ROOT) ? 0 : line(path.up());
    }
}
