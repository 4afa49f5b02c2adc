package dev.nsmith.core.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.TreeReader;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The little of a Namespace that nsmith reads.
 *
 * @param uid empty, like {@code resourceVersion}, until it is stored
 * @param created null until it is stored
 * @param keys its labels and annotations
 */
public record Namespace(
        String name,
        String uid,
        String resourceVersion,
        @Nullable Instant created,
        boolean terminating,
        Map<Key, String> keys)
        implements CachedNamespace {
    /** Some hundred ordinary keys. */
    private static final int MAX_CACHED = 16 << 10;

    public Namespace {
        // The compact map takes quadratic time over keys that were chosen to collide.
        keys = keys.size() <= 64 ? Map.copyOf(keys) : Collections.unmodifiableMap(new HashMap<>(keys));
    }

    /** One that does not exist yet. */
    public static Namespace named(String name, Map<Key, String> keys) {
        return new Namespace(name, "", "", null, false, keys);
    }

    public static Namespace from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        Map<Key, String> keys = new HashMap<>();
        for (Key.Section section : Key.Section.ALL) {
            for (Map.Entry<String, JsonNode> field :
                    metadata.path(section.field()).properties()) {
                keys.put(new Key(section, field.getKey()), field.getValue().asText(""));
            }
        }
        return new Namespace(
                Json.name(object),
                Json.uid(object),
                Json.resourceVersion(object),
                instant(metadata.path("creationTimestamp").asText("")),
                metadata.hasNonNull("deletionTimestamp"),
                keys);
    }

    private static @Nullable Instant instant(String text) {
        try {
            return text.isEmpty() ? null : Instant.parse(text);
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    public @Nullable String get(Key key) {
        return keys.get(key);
    }

    public boolean has(Key key, String value) {
        return value.equals(keys.get(key));
    }

    @Override
    public @Nullable String declaredParent() {
        String parent = get(Keys.PARENT);
        return parent == null || parent.isEmpty() ? null : parent;
    }

    @Override
    public boolean isDeclaredRoot() {
        return declaredParent() == null && has(Keys.ROLE, Position.ROOT_ROLE);
    }

    /** Whether it is or was in a tree. */
    public boolean showsMembership() {
        return declaredParent() != null
                || isDeclaredRoot()
                || keys.keySet().stream().anyMatch(Keys::isTreeLabel);
    }

    /** The keys that only one of the two has, or that they give different values. */
    public Set<Key> keysDifferingFrom(Namespace other) {
        Set<Key> differing = new HashSet<>();
        for (Map.Entry<Key, String> entry : keys.entrySet()) {
            if (!entry.getValue().equals(other.get(entry.getKey()))) {
                differing.add(entry.getKey());
            }
        }
        for (Key key : other.keys.keySet()) {
            if (!keys.containsKey(key)) {
                differing.add(key);
            }
        }
        return differing;
    }

    /** With the label that the API server gives every namespace, for one that has not been there. */
    public Namespace withNameLabel() {
        Map<Key, String> all = new HashMap<>(keys);
        all.put(Keys.NAME, name);
        return withKeys(all);
    }

    public Namespace withKeys(Map<Key, String> newKeys) {
        return new Namespace(name, uid, resourceVersion, created, terminating, newKeys);
    }

    /** As a cache may keep it. */
    public CachedNamespace bounded() {
        long weight = 0;
        for (Map.Entry<Key, String> key : keys.entrySet()) {
            weight += TreeReader.VALUE_BYTES
                    + key.getKey().name().length()
                    + key.getValue().length();
        }
        String parent = declaredParent();
        return weight <= MAX_CACHED
                ? this
                : new Abridged(
                        name,
                        uid,
                        resourceVersion,
                        terminating,
                        parent == null ? null : Text.shorten(parent, 253),
                        isDeclaredRoot());
    }

    /** A merge patch that gives these keys the values that they have here, and applies only to this version. */
    public ObjectNode mergePatch(Collection<Key> changed) {
        ObjectNode patch = Json.object();
        ObjectNode metadata = patch.putObject("metadata").put("resourceVersion", resourceVersion);
        changed.forEach(
                key -> metadata.withObjectProperty(key.section().field()).put(key.name(), get(key)));
        return patch;
    }
}
