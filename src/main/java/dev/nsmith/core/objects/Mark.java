package dev.nsmith.core.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.ManifestDigest;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Needs;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.TreeReader;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The annotation on an object that nsmith looks after, as docs/reference/formats.md describes it.
 *
 * @param namespace the namespace that the object serves; with {@code name}, it keeps a copy from passing for ours
 * @param adopted someone else made it, so it is never pruned
 * @param wanted the digest of {@code fields} as the manifest has them
 * @param stored their digest as the server stored them, which differs if it normalised a value or filled in a default
 * @param replaced by field, what an adopted object had before; a missing node if nothing is to return
 */
public record Mark(
        Owner owner,
        String namespace,
        String name,
        boolean prune,
        boolean adopted,
        Fields fields,
        String wanted,
        String stored,
        JsonNode replaced) {
    /** Of the annotation, and of the label by which such objects are listed. */
    public static final String KEY = "nsmith.dev/provisioned";

    private static final int VERSION = 1;
    private static final int MAX_CACHED = 8 << 10;

    static Mark of(DesiredObject desired, String namespace, boolean adopted) {
        if (desired.isCreateOnly()) {
            return of(desired, namespace, adopted, Fields.NONE, Fields.NONE.digest(desired.manifest()));
        }
        ManifestDigest wanted = desired.digest();
        return of(desired, namespace, adopted, wanted.fields(), wanted.digest());
    }

    private static Mark of(DesiredObject desired, String namespace, boolean adopted, Fields fields, String digest) {
        boolean prune = desired.isPruned() && !adopted;
        String name = desired.id().name();
        return new Mark(
                desired.owner(), namespace, name, prune, adopted, fields, digest, digest, MissingNode.getInstance());
    }

    /** Stands for the mark that a predecessor lacks, so that it is taken over in place and loses the keys that it should. */
    static Mark ofPredecessor(DesiredObject desired, String namespace, Needs.Predecessor predecessor, JsonNode live) {
        List<String> dropped = Namespace.from(live).keys().entrySet().stream()
                .filter(key -> predecessor.drops().test(key.getKey(), key.getValue()))
                .map(key -> Fields.pointerTo(key.getKey()))
                .sorted()
                .toList();
        return of(desired, namespace, false, new Fields(dropped), "");
    }

    /** Null if the object has none, or one that is garbled, of another version, or made for another object. */
    public static @Nullable Mark on(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        if (!metadata.path("annotations").has(KEY)) {
            return null;
        }
        JsonNode json = Json.parse(metadata.path("annotations").path(KEY).asText(""));
        Mark mark = new Mark(
                new Owner(json.path("owner").asText(), json.path("installation").asText()),
                json.path("namespace").asText(),
                json.path("name").asText(),
                json.path("prune").asBoolean(),
                json.path("adopted").asBoolean(),
                new Fields(
                        Json.stringList(json.path("fields")).stream().distinct().toList()),
                json.path("wanted").asText(),
                json.path("stored").asText(),
                json.path("replaced"));
        boolean inPlace = mark.name.equals(Json.name(object))
                && mark.namespace.equals(metadata.path("namespace").asText(mark.namespace));
        boolean readable = json.path("version").asInt() == VERSION
                && mark.fields.arePlausible()
                && Stream.of(mark.owner.name(), mark.owner.installation(), mark.wanted, mark.stored)
                        .allMatch(text -> text.length() <= 253);
        return readable && inPlace ? mark : null;
    }

    /** Notes on an object what the server made of our fields. False if there is nothing to note. */
    public static boolean noteStoredForm(ObjectNode object) {
        Mark mark = on(object);
        if (mark == null || mark.fields.digest(object).equals(mark.stored)) {
            return false;
        }
        mark.storedAs(mark.fields.digest(object)).putOn(object);
        return true;
    }

    /** Whether it says how that object is to be kept. The content is judged from the object itself, since anyone can write a mark. */
    boolean isFor(DesiredObject desired) {
        return owner.equals(desired.owner()) && prune == (desired.isPruned() && !adopted);
    }

    /** Whether it was written for this manifest. The first release took {@code stringData} as it was written. */
    boolean wants(ObjectNode manifest) {
        return Stream.of(manifest, Secrets.asStored(manifest))
                .map(fields::digest)
                .anyMatch(wanted::equals);
    }

    /** The fields to watch in an object of this kind. Earlier releases listed fewer, and {@code stringData}. */
    Fields watched(Kind kind) {
        return new Fields(fields.pointers().stream()
                        .map(field -> asStored(kind, field))
                        .toList())
                .withDecisive(kind);
    }

    private static String asStored(Kind kind, String field) {
        return kind.equals(Kind.SECRET) ? field.replaceFirst("^/stringData/", "/data/") : field;
    }

    /** What the mark itself claims, which a tenant can forge. */
    boolean isIntactOn(JsonNode object) {
        return List.of(wanted, stored).contains(fields.digest(object));
    }

    public boolean hasOrigin() {
        return fields.pointers().contains(Fields.ORIGIN);
    }

    /** Whether something must happen to the object once it is no longer wanted. */
    boolean isTakenBack() {
        return prune || replaced.isObject() || fields.pointers().contains(Fields.LOCK);
    }

    /** Whether the object stays, though it would be pruned, because it holds data. */
    boolean isRetained(Kind kind) {
        return prune && DesiredObject.holdsData(kind) && !fields.pointers().contains(Fields.PRUNE);
    }

    /** The fields that are ours alone there. A whole list of the first release's is not, once another has added to it. */
    Fields fieldsOn(JsonNode object) {
        Kind kind = Kind.of(object);
        return new Fields(fields.pointers().stream()
                .filter(field -> !(kind.name().equals("ServiceAccount") && Fields.isSet(field))
                        || (isIntactOn(object) && !object.at(field).isEmpty()))
                .map(field -> asStored(kind, field))
                .toList());
    }

    /** Without what the object itself contributed. */
    Mark bare() {
        return storedAs(wanted).replacing(MissingNode.getInstance());
    }

    /** As a cache may keep it. Anyone can write a mark, so a long one loses what only a write needs. */
    Mark bounded() {
        long weight = TreeReader.weightOf(replaced)
                + fields.pointers().stream()
                        .mapToLong(field -> TreeReader.VALUE_BYTES + field.length())
                        .sum();
        if (weight <= MAX_CACHED) {
            return this;
        }
        JsonNode noValues = replaced.isObject() ? Json.object() : MissingNode.getInstance();
        return new Mark(owner, namespace, name, prune, adopted, fields.abridged(), wanted, stored, noValues);
    }

    Mark storedAs(String digest) {
        return new Mark(owner, namespace, name, prune, adopted, fields, wanted, digest, replaced);
    }

    Mark replacing(JsonNode values) {
        return new Mark(owner, namespace, name, prune, adopted, fields, wanted, stored, values);
    }

    Mark unlocked(JsonNode object) {
        Fields rest = fields.filter(field -> !field.equals(Fields.LOCK));
        return new Mark(
                owner, namespace, name, prune, adopted, rest, rest.digest(object), rest.digest(object), replaced);
    }

    static void removeFrom(ObjectNode object) {
        List.of("/metadata/labels", "/metadata/annotations")
                .forEach(keys -> object.withObject(keys).remove(KEY));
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
        if (replaced.isObject()) {
            json.set("replaced", replaced);
        }
        object.withObject("/metadata/labels").put(KEY, "true");
        object.withObject("/metadata/annotations").put(KEY, json.toString());
    }
}
