package dev.nsmith.core.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An object that a namespace should have.
 *
 * @param manifest without {@code metadata.namespace}; never modified
 * @param adopt whether to repair an object of this name that someone else made
 * @param content null if the manifest is whole, and its digest has not been worked out
 * @param seeds keys that a new one starts with, and that are then left alone
 */
public record DesiredObject(
        Kind kind,
        ObjectNode manifest,
        Owner owner,
        Upkeep upkeep,
        boolean adopt,
        Needs needs,
        @Nullable Content content,
        Map<Key, String> seeds) {
    /** An annotation in a manifest: "false" keeps any object from being pruned, and a claim needs "true" to be. */
    public static final String PRUNE = "nsmith.dev/prune";

    /** The label on which the installation's policy keeps tenants from changing an object. */
    public static final String LOCKED = "nsmith.dev/locked";

    /** The annotation that names the namespace from which an object has its content. Such an object holds nothing else. */
    public static final String ORIGIN = "nsmith.dev/copied-from";

    private static final Set<String> RESTRICTIONS =
            Set.of("ResourceQuota", "LimitRange", "NetworkPolicy.networking.k8s.io");

    public enum Effect {
        RESTRICTS,
        GRANTS,
        NEITHER
    }

    /**
     * What is known of a manifest beforehand.
     *
     * @param source the name of the object at its origin
     * @param restore null unless the manifest is abridged. It makes the whole one from the object at its origin
     */
    public record Content(
            ManifestDigest digest, String source, @Nullable Function<ObjectNode, ObjectNode> restore) {}

    public DesiredObject(Kind kind, ObjectNode manifest, Owner owner, Upkeep upkeep, boolean adopt) {
        this(kind, manifest, owner, upkeep, adopt, Needs.NONE, null, Map.of());
    }

    public enum Upkeep {
        /** Like {@code CREATE_ONLY}, but one that someone else made does as well. */
        EXIST,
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

    /** Empty for an object whose content is a rule's or a feature's own. */
    public static String originOf(JsonNode object) {
        return object.path("metadata").path("annotations").path(ORIGIN).asText("");
    }

    public static boolean hasOrigin(JsonNode object) {
        return object.path("metadata").path("annotations").has(ORIGIN);
    }

    public String origin() {
        return originOf(manifest);
    }

    public Effect effect() {
        return effectOf(kind, origin());
    }

    public static Effect effectOf(Kind kind, String origin) {
        if (RESTRICTIONS.contains(kind.toString())) {
            return Effect.RESTRICTS;
        }
        return givesRights(kind) || (kind.anyVersion().equals(Kind.SECRET.anyVersion()) && !origin.isEmpty())
                ? Effect.GRANTS
                : Effect.NEITHER;
    }

    /** Whoever holds such a grant can make it last, as by binding themselves, so it never outlives its origin. */
    public static boolean givesRights(Kind kind) {
        return kind.group().equals(Kind.RBAC);
    }

    public boolean letsPeopleIn() {
        return kind.equals(Kind.ROLE_BINDING);
    }

    public boolean isAbridged() {
        return content != null && content.restore != null;
    }

    public ManifestDigest digest() {
        return content != null ? content.digest : ManifestDigest.of(manifest);
    }

    /** This object with a whole manifest, whose digest is worked out only once. */
    public DesiredObject with(ObjectNode whole) {
        return new DesiredObject(
                kind,
                whole,
                owner,
                upkeep,
                adopt,
                needs,
                new Content(isAbridged() ? ManifestDigest.of(whole) : digest(), "", null),
                seeds);
    }

    /** This object, to be written after those. */
    public DesiredObject after(DesiredObject... earlier) {
        return new DesiredObject(
                kind, manifest, owner, upkeep, adopt, new Needs(List.of(earlier), List.of(), null), content, seeds);
    }

    public DesiredObject seeded(Key key, String value) {
        return new DesiredObject(kind, manifest, owner, upkeep, adopt, needs, content, Map.of(key, value));
    }

    public boolean isCreateOnly() {
        return upkeep == Upkeep.CREATE_ONLY || upkeep == Upkeep.EXIST;
    }

    public boolean isPruned() {
        return upkeep == Upkeep.REPAIR_AND_PRUNE;
    }

    /** Whether something must happen to it once it is no longer wanted. */
    public boolean isTakenBack() {
        return isPruned() || manifest.at("/metadata/labels").has(LOCKED);
    }

    /** Whether it stays, though it would be pruned, because it holds data. */
    public boolean isRetained() {
        return holdsData(kind) && !manifest.at("/metadata/annotations").has(PRUNE);
    }

    public static boolean holdsData(Kind kind) {
        return kind.equals(Kind.of("v1", "PersistentVolumeClaim"));
    }

    public Id id() {
        return new Id(kind, Json.name(manifest));
    }
}
