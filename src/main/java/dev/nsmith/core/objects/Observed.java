package dev.nsmith.core.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one namespace's objects.
 *
 * @param read those that were read live; a missing node for one that does not exist
 * @param manifests by digest, the abridged manifests that were read whole
 * @param formerMarks by UID, the marks that someone stripped, as {@code kubectl replace} does
 */
public record Observed(
        Map<Kind, Cache> caches,
        Map<DesiredObject.Id, JsonNode> read,
        Map<String, ObjectNode> manifests,
        Map<String, Mark> formerMarks,
        StoredForms forms,
        Guess guess) {
    /** Our objects of one kind. The resource is null until it is known how the kind is served. */
    public record Cache(CacheStatus status, @Nullable Resource resource, List<ProvisionedObject> ours) {
        /** How far an input is known. */
        public static Cache of(Input<?> input, Inventory inventory) {
            return new Cache(inventory.status(input), inventory.resource(input).orElse(null), List.of());
        }

        boolean isClusterScoped() {
            return resource != null && !resource.namespaced();
        }

        /** Whether RBAC hides the object of that name. */
        boolean withholds(String name) {
            return status == CacheStatus.FORBIDDEN || (resource != null && !resource.covers(name));
        }
    }

    /** For when there is no cluster to ask: each wanted kind is served, and no object exists. */
    public static Observed nothing(Desired desired) {
        Observed observed =
                new Observed(new HashMap<>(), new HashMap<>(), Map.of(), Map.of(), new StoredForms(), Guess.NOTHING);
        for (DesiredObject object : desired.objects()) {
            observed.caches.put(
                    object.kind(), new Cache(CacheStatus.SYNCED, new Resource(object.kind(), "", true), List.of()));
            observed.read.put(object.id(), MissingNode.getInstance());
        }
        return observed;
    }

    /** From here on, as if the write had been made. A patch is of someone else's object, which is not among these. */
    void assume(ObjectAction.Write write) {
        if (write.isPatch()) {
            return;
        }
        DesiredObject.Id id = write.id();
        read.put(id, write.body());
        if (caches.keySet().stream().map(Kind::anyVersion).noneMatch(id.kind()::equals)) {
            caches.put(write.resource().kind(), new Cache(CacheStatus.SYNCED, write.resource(), List.of()));
        }
        caches.replaceAll((kind, cache) -> {
            if (!kind.anyVersion().equals(id.kind())) {
                return cache;
            }
            Stream<ProvisionedObject> others =
                    cache.ours.stream().filter(ours -> !ours.name().equals(id.name()));
            Stream<ProvisionedObject> written = Stream.ofNullable(ProvisionedObject.from(kind, write.body()));
            return new Cache(
                    cache.status, cache.resource, Stream.concat(others, written).toList());
        });
    }

    /** The one that is just as desired, and is not being deleted. */
    Optional<ProvisionedObject> inPlace(DesiredObject desired) {
        String name = desired.id().name();
        return cache(desired.kind()).ours.stream()
                .filter(object ->
                        object.name().equals(name) && !object.terminating() && object.satisfies(desired, forms))
                .findAny();
    }

    /** The object as it was read, or as it is guessed to be. Null if it must be read. */
    @Nullable
    JsonNode live(DesiredObject.Id id) {
        return read.getOrDefault(id, guess == Guess.NAMESPACE_EMPTY && !knowsOf(id) ? MissingNode.getInstance() : null);
    }

    /** The outdated copy that can be overwritten unread. One that gives rights is read, since it must go if that fails. */
    Optional<ProvisionedObject> overwritable(DesiredObject desired) {
        return guess == Guess.NOTHING
                        || read.containsKey(desired.id())
                        || desired.isCreateOnly()
                        || DesiredObject.givesRights(desired.kind())
                ? Optional.empty()
                : ours(desired.id())
                        .filter(ours -> !ours.pureVersion().isEmpty()
                                && ours.origin().equals(desired.origin())
                                && ours.mark().isFor(desired)
                                && !ours.mark().wanted().equals(desired.digest().digest()))
                        .findAny();
    }

    /** Whether that write was decided on without a read. */
    public boolean isGuess(ObjectAction.Write write) {
        return (write.verb() == ObjectAction.Verb.CREATE || write.verb() == ObjectAction.Verb.UPDATE)
                && guess != Guess.NOTHING
                && !read.containsKey(write.id());
    }

    /** Ours of that name, in whichever version its kind is cached. */
    Stream<ProvisionedObject> ours(DesiredObject.Id id) {
        return caches.entrySet().stream()
                .filter(cache -> cache.getKey().anyVersion().equals(id.kind()))
                .flatMap(cache -> cache.getValue().ours.stream())
                .filter(ours -> ours.name().equals(id.name()));
    }

    /** Whether an object of that name is ours, or was a moment ago. */
    public boolean knowsOf(DesiredObject.Id id) {
        return ours(id).findAny().isPresent()
                || formerMarks.values().stream().anyMatch(mark -> mark.name().equals(id.name()));
    }

    Cache cache(Kind kind) {
        return caches.getOrDefault(kind, new Cache(CacheStatus.STARTING, null, List.of()));
    }
}
