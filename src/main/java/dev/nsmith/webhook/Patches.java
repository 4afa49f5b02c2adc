package dev.nsmith.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.github.fge.jackson.jsonpointer.JsonPointer;
import com.github.fge.jsonpatch.AddOperation;
import com.github.fge.jsonpatch.JsonPatch;
import com.github.fge.jsonpatch.JsonPatchOperation;
import com.github.fge.jsonpatch.RemoveOperation;
import dev.nsmith.model.Key;
import dev.nsmith.plan.Change;
import dev.nsmith.util.Json;
import java.util.ArrayList;
import java.util.List;

/** Turns changes into the JSON patch for one particular object. It touches nothing else. */
final class Patches {
    private Patches() {}

    static JsonPatch of(JsonNode object, List<Change> changes) {
        List<JsonPatchOperation> operations = new ArrayList<>();
        for (Key.Section section : Key.Section.values()) {
            JsonPointer map = JsonPointer.of("metadata", section.field());
            boolean hasMap = object.path("metadata").path(section.field()).isObject();
            for (Change change : changes) {
                if (change.key().section() != section) {
                    continue;
                }
                if (!hasMap) {
                    operations.add(new AddOperation(map, Json.object()));
                    hasMap = true;
                }
                // On an object's member, "add" also replaces.
                JsonPointer path = map.append(change.key().name());
                operations.add(
                        change.to() == null
                                ? new RemoveOperation(path)
                                : new AddOperation(path, TextNode.valueOf(change.to())));
            }
        }
        return new JsonPatch(operations);
    }
}
