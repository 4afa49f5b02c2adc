package dev.nsmith.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Kind;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Resource;
import dev.nsmith.objects.ObjectAction.Verb;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the requests for one namespace's objects of one kind, each with our mark. */
record Writes(Resource resource, String namespace) {
    ObjectAction read(Owner owner, String name) {
        return new ObjectAction.Read(owner, resource, home(), new DesiredObject.Id(resource.kind(), name));
    }

    ObjectAction create(DesiredObject desired) {
        Mark mark = Mark.of(desired, namespace, false);
        return write(Verb.CREATE, mark, List.of(), MissingNode.getInstance(), fresh(desired, mark));
    }

    /** Sets our fields, drops those that we set earlier and no longer do, and keeps everyone else's. */
    ObjectAction update(DesiredObject desired, ObjectNode live, @Nullable Mark old) {
        Mark mark = Mark.of(desired, namespace, old == null || old.adopted());
        Fields former = old == null || desired.isCreateOnly() ? Fields.NONE : old.fields();
        ObjectNode object = live.deepCopy();
        former.removeFrom(object);
        mark.fields().copy(desired.manifest(), object);
        List<ObjectChange.FieldChange> changes = former.changes(mark.fields(), live, object);
        mark.putOn(object);
        return changesRole(desired, live)
                ? write(Verb.REPLACE, mark, changes, live, fresh(desired, mark))
                : write(Verb.UPDATE, mark, changes, live, object);
    }

    ObjectAction delete(Mark mark, JsonNode live) {
        return write(Verb.DELETE, mark, List.of(), live, MissingNode.getInstance());
    }

    private ObjectAction write(
            Verb verb, Mark mark, List<ObjectChange.FieldChange> fields, JsonNode live, JsonNode body) {
        ObjectChange.Action action = switch (verb) {
            case CREATE -> ObjectChange.Action.CREATE;
            case UPDATE, REPLACE, PATCH -> ObjectChange.Action.UPDATE;
            case DELETE -> ObjectChange.Action.DELETE;
        };
        ObjectChange change = new ObjectChange(
                action, resource.kind(), home(), mark.name(), mark.owner().toString(), fields);
        return new ObjectAction.Write(verb, mark.owner(), resource, change, live, body);
    }

    private boolean changesRole(DesiredObject desired, JsonNode live) {
        return !desired.isCreateOnly()
                && resource.kind().group().equals(Kind.RBAC)
                && Stream.of("/roleRef/kind", "/roleRef/name")
                        .anyMatch(field -> !desired.manifest().at(field).equals(live.at(field)));
    }

    private ObjectNode fresh(DesiredObject desired, Mark mark) {
        ObjectNode object = desired.manifest()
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
