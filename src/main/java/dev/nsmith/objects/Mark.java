package dev.nsmith.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Owner;
import dev.nsmith.util.Json;
import org.jspecify.annotations.Nullable;

/**
 * The annotation on an object that nsmith looks after, as docs/provisioning.md describes it.
 *
 * @param namespace the namespace that the object serves; with {@code name}, it keeps a copy from passing for ours
 * @param adopted someone else made it, so it is never pruned
 * @param wanted the digest of {@code fields} as the manifest has them
 * @param stored their digest as the server stored them, which differs if it normalised a value or filled in a default
 */
public record Mark(
        Owner owner,
        String namespace,
        String name,
        boolean prune,
        boolean adopted,
        Fields fields,
        String wanted,
        String stored) {
    /** Of the annotation, and of the label by which such objects are listed. */
    public static final String KEY = "nsmith.dev/provisioned";

    private static final int VERSION = 1;

    static Mark of(DesiredObject desired, String namespace, boolean adopted) {
        Fields fields = desired.isCreateOnly() ? Fields.NONE : Fields.of(desired.manifest());
        String digest = fields.digest(desired.manifest());
        boolean prune = desired.isPruned() && !adopted;
        return new Mark(desired.owner(), namespace, desired.id().name(), prune, adopted, fields, digest, digest);
    }

    /** Null if the object has none, or one that is garbled, of another version, or made for another object. */
    static @Nullable Mark on(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode json = Json.parse(metadata.path("annotations").path(KEY).asText(""));
        Mark mark = new Mark(
                new Owner(json.path("owner").asText(), json.path("installation").asText()),
                json.path("namespace").asText(),
                json.path("name").asText(),
                json.path("prune").asBoolean(),
                json.path("adopted").asBoolean(),
                new Fields(Json.stringList(json.path("fields"))),
                json.path("wanted").asText(),
                json.path("stored").asText());
        boolean inPlace = mark.name.equals(metadata.path("name").asText())
                && mark.namespace.equals(metadata.path("namespace").asText(mark.namespace));
        boolean readable = json.path("version").asInt() == VERSION
                && mark.fields.pointers().stream().allMatch(pointer -> pointer.startsWith("/"));
        return readable && inPlace ? mark : null;
    }

    /** Notes on an object what the server made of our fields, which is no drift. False if there is nothing to note. */
    public static boolean noteStoredForm(ObjectNode object) {
        Mark mark = on(object);
        if (mark == null || mark.fields.digest(object).equals(mark.stored)) {
            return false;
        }
        mark.storedAs(mark.fields.digest(object)).putOn(object);
        return true;
    }

    Mark storedAs(String digest) {
        return new Mark(owner, namespace, name, prune, adopted, fields, wanted, digest);
    }

    void putOn(ObjectNode object) {
        ObjectNode json = Json.object()
                .put("version", VERSION)
                .put("owner", owner.name())
                .put("installation", owner.installation())
                .put("namespace", namespace)
                .put("name", name)
                .put("prune", prune)
                .put("adopted", adopted)
                .put("wanted", wanted)
                .put("stored", stored);
        fields.pointers().forEach(json.putArray("fields")::add);
        object.withObject("/metadata/labels").put(KEY, "true");
        object.withObject("/metadata/annotations").put(KEY, json.toString());
    }
}
