package dev.nsmith.engine.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.kube.model.UserError;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads the objects of a YAML or JSON file. */
public final class ObjectFiles {
    private ObjectFiles() {}

    /**
     * For Namespaces, of which a file may hold a large cluster's. Lists are flattened, and unquoted numbers and
     * booleans are the text as typed.
     *
     * @param path a file, or {@code -} for standard input
     */
    public static List<JsonNode> read(Path path) {
        List<JsonNode> objects = new ArrayList<>();
        Budget budget = Budget.forDump();
        try {
            forEach(budget.read(path), budget, Schema.NONE, document -> add(document, objects));
        } catch (BadFileException e) {
            throw new UserError(e.in(path).describe(), e);
        }
        return objects;
    }

    /** A List comes after its items, and without them. */
    static void forEach(ByteBuffer file, Budget budget, Schema types, Consumer<Document> each) {
        NodeReader.read(
                new UnicodeReader(new ByteBufferBackedInputStream(file.duplicate())),
                node -> each.accept(TreeBuilder.build(node, budget, types)));
    }

    private static void add(Document document, List<JsonNode> objects) {
        if (!document.duplicateKeys().isEmpty()) {
            Document.Duplicate first = document.duplicateKeys().get(0);
            throw new BadFileException(first.line(), first.finding().describe());
        }
        JsonNode object = document.json();
        if (!object.isObject()) {
            throw new BadFileException(document.line(), "expected a manifest, as 'kubectl get -o yaml' prints");
        }
        if (!document.isList()) {
            objects.add(object);
            return;
        }
        // In the API server's own NamespaceList, only the list names the type.
        String kind = document.kind().replaceFirst("List$", "");
        for (int i = objects.size() - 1;
                i >= 0 && !kind.isEmpty() && !objects.get(i).has("kind");
                i--) {
            ((ObjectNode) objects.get(i)).put("kind", kind).set("apiVersion", object.get("apiVersion"));
        }
    }
}
