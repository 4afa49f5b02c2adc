package dev.nsmith.provision;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Kind;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Resource;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one namespace's objects of one kind, and marks them as ours. */
record ObjectWriter(Cluster cluster, Resource resource, String namespace) {
    Optional<ObjectNode> read(String name) {
        return cluster.get(resource, home(), name);
    }

    ObjectChange change(ObjectChange.Action action, String name, Owner owner) {
        return new ObjectChange(action, resource.kind(), home(), name, owner.toString());
    }

    void create(DesiredObject desired, boolean adopted) {
        Mark mark = Mark.of(desired, namespace, adopted);
        noteStoredForm(mark, cluster.create(resource, fresh(desired, mark)));
    }

    /** Sets our fields, drops those that we set earlier and no longer do, and keeps everyone else's. */
    void repair(DesiredObject desired, ObjectNode live, @Nullable Mark old) {
        Mark mark = Mark.of(desired, namespace, old == null || old.adopted());
        ObjectNode object = live.deepCopy();
        if (!desired.isCreateOnly()) {
            if (changesRole(desired, live)) {
                remake(desired, live, mark);
                return;
            }
            (old == null ? Fields.NONE : old.fields()).removeFrom(object);
            mark.fields().copy(desired.manifest(), object);
        }
        mark.putOn(object);
        noteStoredForm(mark, cluster.update(resource, object));
    }

    void delete(JsonNode live) {
        JsonNode metadata = live.path("metadata");
        cluster.delete(
                resource,
                home(),
                metadata.path("name").asText(),
                metadata.path("uid").asText(),
                metadata.path("resourceVersion").asText());
    }

    private boolean changesRole(DesiredObject desired, JsonNode live) {
        JsonNode wanted = desired.manifest().path("roleRef");
        return resource.kind().group().equals(Kind.RBAC)
                && Stream.of("kind", "name")
                        .anyMatch(field ->
                                !wanted.path(field).equals(live.path("roleRef").path(field)));
    }

    /** A binding's role cannot change. The old one goes only once the server has shown that it would take the new. */
    private void remake(DesiredObject desired, JsonNode live, Mark mark) {
        try {
            cluster.tryCreate(resource, fresh(desired, mark));
        } catch (ApiException e) {
            if (!e.isConflict()) {
                throw e;
            }
        }
        delete(live);
        create(desired, mark.adopted());
    }

    /** What the server made of our fields is no drift. Noting it on the object lets a restart know that without a write. */
    private void noteStoredForm(Mark mark, ObjectNode reply) {
        String stored = mark.fields().digest(reply);
        if (!stored.equals(mark.wanted())) {
            mark.storedAs(stored).putOn(reply);
            cluster.update(resource, reply);
        }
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
