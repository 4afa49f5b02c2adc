package dev.nsmith.core.objects;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.objects.ObjectAction.Verb;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the requests for one namespace's objects of one kind, each with our mark. */
public record Writes(Resource resource, String namespace) {
    private static final int MAX_SHOWN = 2048;

    ObjectAction read(Owner owner, String name, boolean manifestOnly) {
        return new ObjectAction.Read(
                owner, resource, home(), new DesiredObject.Id(resource.kind(), name), manifestOnly);
    }

    ObjectAction create(DesiredObject desired) {
        Mark mark = Mark.of(desired, namespace, false);
        ObjectNode object = fresh(desired, mark);
        desired.seeds().forEach((key, value) -> Fields.set(object, Fields.pointerTo(key), TextNode.valueOf(value)));
        return write(Verb.CREATE, mark, desired.digest().fields().pointers(), MissingNode.getInstance(), object);
    }

    /** Sets our fields, gives up those that we set earlier and no longer do, and keeps everyone else's. */
    ObjectAction.Write update(DesiredObject desired, ObjectNode live, @Nullable Mark old) {
        Mark mark = Mark.of(desired, namespace, old == null || old.adopted());
        List<String> kept = mark.fields().pointers();
        Fields dropped = old == null
                ? Fields.NONE
                : old.fieldsOn(live)
                        .filter(field -> desired.isCreateOnly() ? field.equals(Fields.LOCK) : !kept.contains(field));
        JsonNode earlier = old == null ? Json.object() : old.replaced();
        ObjectNode object = giveUp(dropped, earlier, live);
        boolean remade = !desired.isCreateOnly()
                && (changesRole(desired.manifest(), live)
                        || changesScopes(desired.manifest(), live)
                        || (!desired.origin().isEmpty() && isFrozen(desired.manifest(), live)));
        if (desired.isPruned() && earlier.isObject() && !remade) {
            ObjectNode replaced = Json.object();
            mark.fields()
                    .filter(this::mayReturn)
                    .pointers()
                    .forEach(field -> replaced.set(
                            field, earlier.has(field) ? earlier.get(field) : Fields.orNull(Fields.get(object, field))));
            mark = mark.replacing(replaced);
        }
        mark.fields().copy(Secrets.asStored(desired.manifest()), object);
        mark.putOn(object);
        List<String> touched = new ArrayList<>(dropped.pointers());
        touched.addAll(kept);
        if (kept.contains(Fields.LOCK) && desired.effect() == DesiredObject.Effect.RESTRICTS) {
            // Whoever could delete its owner could have the garbage collector delete it.
            object.withObjectProperty("metadata").remove("ownerReferences");
            touched.add("/metadata/ownerReferences");
        }
        if (!remade) {
            return write(Verb.UPDATE, mark, touched, live, object);
        }
        // Others' labels and annotations carry over. Their subjects must not, since those would get the new role.
        ObjectNode successor = fresh(desired, mark);
        for (String keys : List.of("labels", "annotations")) {
            successor
                    .withObjectProperty("metadata")
                    .set(keys, object.path("metadata").path(keys));
        }
        if (resource.kind().equals(Kind.QUOTA)
                && desired.manifest().at("/spec/scopes").isEmpty()) {
            // Their limits only tighten a quota. A scope might not allow those resources.
            successor.set("spec", object.path("spec"));
        }
        touched.add("/subjects");
        return write(Verb.REPLACE, mark, touched, live, successor);
    }

    /** Puts a new copy in the place of that very version, of which only the mark is known. */
    ObjectAction overwrite(DesiredObject desired, ProvisionedObject old) {
        Mark mark = Mark.of(desired, namespace, false);
        ObjectNode known = resource.kind().newObject(namespace, mark.name());
        known.withObject("/metadata/annotations").put(DesiredObject.ORIGIN, old.origin());
        old.mark().putOn(known);

        ObjectNode object = fresh(desired, mark);
        object.withObjectProperty("metadata").put("resourceVersion", old.pureVersion());
        return write(Verb.UPDATE, mark, List.of(), known, object);
    }

    /** Deletes what we made. What stays gets back what we replaced, and loses its lock. */
    ObjectAction letGo(Mark mark, ObjectNode live) {
        if (mark.prune()) {
            return write(Verb.DELETE, mark, List.of(), live, MissingNode.getInstance());
        }
        Fields dropped = mark.fields()
                .filter(field -> field.equals(Fields.LOCK) || (mark.replaced().has(field) && mayReturn(field)));
        ObjectNode object = giveUp(dropped, mark.replaced(), live);
        if (mark.replaced().isObject()) {
            Mark.removeFrom(object);
        } else {
            mark.unlocked(object).putOn(object);
        }
        return write(Verb.RELEASE, mark, dropped.pointers(), live, object);
    }

    private ObjectNode giveUp(Fields dropped, JsonNode replaced, ObjectNode live) {
        ObjectNode object = live.deepCopy();
        dropped.removeFrom(object);
        dropped.filter(field -> replaced.hasNonNull(field) && mayReturn(field))
                .pointers()
                .forEach(field -> Fields.set(object, field, replaced.path(field)));
        return object;
    }

    /** A mark holds no secret. Whoever can make an object can forge one, so nothing returns that would lend our rights. */
    private boolean mayReturn(String field) {
        boolean grants = resource.kind().group().equals(Kind.RBAC)
                && (field.startsWith("/rules") || field.startsWith("/roleRef"));
        boolean key = field.matches("(?s)/metadata/(labels|annotations)/(?!nsmith\\.dev~1(locked|provisioned)$).*");
        return !grants
                && !Secrets.isValue(resource.kind(), field)
                && (key || !field.matches("(?s)/(metadata|kind|apiVersion)(/.*)?"));
    }

    private ObjectAction.Write write(Verb verb, Mark mark, List<String> touched, JsonNode live, JsonNode body) {
        ObjectChange.Action action = switch (verb) {
            case CREATE -> ObjectChange.Action.CREATE;
            case UPDATE, REPLACE, PATCH, RELEASE, WITHDRAW -> ObjectChange.Action.UPDATE;
            case DELETE -> ObjectChange.Action.DELETE;
        };
        List<ObjectChange.FieldChange> fields =
                changes(resource.kind(), touched.stream().map(Fields::pathOf), live, body);
        Owner owner = mark.owner();
        ObjectChange change = new ObjectChange(action, resource.kind(), home(), mark.name(), owner.toString(), fields);
        return new ObjectAction.Write(verb, owner, resource, change, live, body);
    }

    /** Those of the fields in which two versions of an object differ. Of a new object, all. */
    public static List<ObjectChange.FieldChange> changes(
            Kind kind, Stream<String> paths, JsonNode before, JsonNode after) {
        boolean copy = DesiredObject.hasOrigin(after);
        BiFunction<JsonNode, String, JsonNode> shown =
                (object, path) -> (Secrets.isHidden(kind, before, path) || Secrets.isHidden(kind, after, path))
                                && !object.at(path).isMissingNode()
                        ? Secrets.HIDDEN
                        : copy ? abridged(object.at(path)) : object.at(path);
        return paths.flatMap(path -> copy
                        ? Stream.of(before, after).flatMap(object -> leaves(JsonPointer.compile(path), object.at(path)))
                        : Stream.of(path))
                .distinct()
                .sorted()
                .filter(path ->
                        (before.isMissingNode() && !after.at(path).isMissingNode()) || differ(before, after, path))
                .map(path -> new ObjectChange.FieldChange(path, shown.apply(before, path), shown.apply(after, path)))
                .toList();
    }

    /** Whether they differ at any of these pointers. What is empty counts as absent. */
    static boolean differ(JsonNode one, JsonNode other, String... paths) {
        return Stream.of(paths).anyMatch(path -> !Fields.orNull(one.at(path)).equals(Fields.orNull(other.at(path))));
    }

    private static Stream<String> leaves(JsonPointer path, JsonNode value) {
        return value.isObject() && !value.isEmpty()
                ? value.propertyStream().flatMap(field -> leaves(path.appendProperty(field.getKey()), field.getValue()))
                : value.isMissingNode() ? Stream.empty() : Stream.of(path.toString());
    }

    /** A report has a change for each copy, and must not hold a large source that often. */
    private static JsonNode abridged(JsonNode value) {
        return value.asText().length() <= MAX_SHOWN
                ? value
                : TextNode.valueOf("(" + value.asText().length() + " characters, sha256 "
                        + Text.sha256(value.asText()).substring(0, 12) + ")");
    }

    private boolean changesRole(JsonNode manifest, JsonNode live) {
        return resource.kind().group().equals(Kind.RBAC)
                && Stream.of("/roleRef/kind", "/roleRef/name")
                        .anyMatch(field -> !manifest.at(field).equals(live.at(field)));
    }

    private boolean changesScopes(JsonNode manifest, JsonNode live) {
        return resource.kind().equals(Kind.QUOTA)
                && !new HashSet<>(Json.stringList(manifest.at("/spec/scopes")))
                        .equals(new HashSet<>(Json.stringList(live.at("/spec/scopes"))));
    }

    /** Whether it differs in what a Secret or a ConfigMap lets nobody change. */
    private boolean isFrozen(JsonNode manifest, JsonNode live) {
        return resource.kind().group().isEmpty()
                && ((resource.kind().equals(Kind.SECRET) && differ(manifest, live, "/type"))
                        || (live.path("immutable").asBoolean()
                                && differ(manifest, live, "/data", "/binaryData", "/immutable")));
    }

    private ObjectNode fresh(DesiredObject desired, Mark mark) {
        ObjectNode object = Secrets.asStored(desired.manifest())
                .deepCopy()
                .put("apiVersion", resource.kind().apiVersion())
                .put("kind", resource.kind().name());
        if (resource.namespaced()) {
            object.withObjectProperty("metadata").put("namespace", namespace);
        }
        mark.putOn(object);
        return object;
    }

    private String home() {
        return resource.namespaced() ? namespace : "";
    }
}
