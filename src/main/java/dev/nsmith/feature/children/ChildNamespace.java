package dev.nsmith.feature.children;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tenant's request for a namespace below their own.
 *
 * @param creator as the webhook stamped it
 * @param deletes whether its deletion policy is Delete, and it is not being deleted with {@code --cascade=orphan}
 */
public record ChildNamespace(
        String parent,
        String name,
        String uid,
        String resourceVersion,
        long generation,
        Instant created,
        boolean terminating,
        String creator,
        Map<Key, String> keys,
        boolean deletes,
        @Nullable Duration ttl,
        JsonNode status) {
    public static final Resource RESOURCE = Resource.inNamespace("nsmith.dev/v1", "ChildNamespace", "childnamespaces");
    public static final Key CREATOR = Key.annotation("nsmith.dev/creator");

    /** The UID of the ChildNamespace for which nsmith created a namespace. Only that create can add these two. */
    static final Key BORN_OF = Key.label("nsmith.dev/born-of");

    /** {@code PARENT/UID}, with the UID that the ChildNamespace CRD had then. */
    static final Key BORN_UNDER = Key.annotation("nsmith.dev/born-under");

    /** Beside {@link Keys#DELETE_AFTER}, if that is for an expiry. It then holds only while the ChildNamespace exists. */
    static final Key EXPIRED = Key.annotation("nsmith.dev/expired");

    private static final Pattern PART = Pattern.compile("(\\d{1,6})([dhms])");

    public static ChildNamespace from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode spec = object.path("spec");
        return new ChildNamespace(
                Json.namespace(object),
                Json.name(object),
                Json.uid(object),
                Json.resourceVersion(object),
                metadata.path("generation").asLong(),
                Objects.requireNonNullElse(Namespace.from(object).created(), Instant.EPOCH),
                metadata.hasNonNull("deletionTimestamp"),
                metadata.path("annotations").path(CREATOR.name()).asText(""),
                keysIn(spec),
                spec.path("deletionPolicy").asText().equals("Delete")
                        && !Json.stringList(metadata.path("finalizers")).contains("orphan"),
                duration(spec.path("ttl").asText("")),
                object.path("status"));
    }

    static Optional<ChildNamespace> read(Cluster cluster, String parent, String name) {
        return cluster.get(RESOURCE, parent, name).map(ChildNamespace::from);
    }

    /** As in 72h, 7d or 1h30m. Null for an empty text. */
    static @Nullable Duration duration(String text) {
        return PART.matcher(text)
                .results()
                .map(part -> Duration.parse((part.group(2).equals("d") ? "P" : "PT") + part.group()))
                .reduce(Duration::plus)
                .orElse(null);
    }

    ChildNamespace withCreatorAndStatus(String user, JsonNode next) {
        return new ChildNamespace(
                parent, name, uid, resourceVersion, generation, created, terminating, user, keys, deletes, ttl, next);
    }

    public Optional<Instant> expiresAt() {
        return Optional.ofNullable(ttl).filter(unused -> deletes).map(created::plus);
    }

    public boolean isExpired(Instant now) {
        return expiresAt().filter(end -> !now.isBefore(end)).isPresent();
    }

    public boolean isReady() {
        return status.at("/conditions/0/status").asText().equals("True");
    }

    /** That of its condition Ready. */
    public String reason() {
        return status.at("/conditions/0/reason").asText("Pending");
    }

    /** That of the namespace that was created for it; empty until that is noted. */
    public String namespaceUid() {
        return status.path("namespaceUID").asText("");
    }

    /** Those of its keys that its namespace was last given. */
    public Map<Key, String> appliedKeys() {
        return keysIn(status);
    }

    /** Whether nsmith created that very namespace for this very object, or has handed it over. */
    public boolean bore(Namespace namespace) {
        return namespace.has(BORN_OF, uid)
                && (namespaceUid().isEmpty()
                        ? namespace.created() != null && !namespace.created().isBefore(created)
                        : namespaceUid().equals(namespace.uid()));
    }

    @Override
    public String toString() {
        return "ChildNamespace " + parent + "/" + name;
    }

    private static Map<Key, String> keysIn(JsonNode holder) {
        Map<Key, String> keys = new TreeMap<>();
        Key.Section.ALL.forEach(section -> Json.stringMap(holder.path(section.field()))
                .forEach((name, value) -> keys.put(new Key(section, name), value)));
        return keys;
    }
}
