package dev.nsmith.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.util.Json;

/**
 * An object that a namespace should have.
 *
 * @param manifest without {@code metadata.namespace}
 * @param adopt whether to repair an object of this name that someone else made
 */
public record DesiredObject(Kind kind, ObjectNode manifest, Owner owner, Upkeep upkeep, boolean adopt) {
    public enum Upkeep {
        CREATE_ONLY,
        REPAIR,
        REPAIR_AND_PRUNE
    }

    /** What makes two objects in one namespace the same, whatever their versions. */
    public record Id(Kind kind, String name) {
        public Id {
            kind = kind.anyVersion();
        }

        @Override
        public String toString() {
            return kind.name() + " " + name;
        }
    }

    public static ObjectNode manifest(String name) {
        ObjectNode manifest = Json.object();
        manifest.putObject("metadata").put("name", name);
        return manifest;
    }

    public boolean isCreateOnly() {
        return upkeep == Upkeep.CREATE_ONLY;
    }

    public boolean isPruned() {
        return upkeep == Upkeep.REPAIR_AND_PRUNE;
    }

    public Id id() {
        return new Id(kind, manifest.path("metadata").path("name").asText());
    }
}
