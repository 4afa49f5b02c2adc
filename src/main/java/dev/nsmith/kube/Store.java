package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Subscription;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a {@link Watch} knows of each object, by namespace and name, with indexes. Reads never block.
 *
 * @param <T> the few fields that the caller keeps of each object; equal values cause no notification
 */
public final class Store<T> {
    /** Called on the watch's thread once the store and its indexes show the change, so it must only queue work. */
    public interface Listener<T> {
        void changed(@Nullable T before, @Nullable T after);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Store.class);

    private final Map<String, T> items = new ConcurrentHashMap<>();
    private final List<Index> indexes = new CopyOnWriteArrayList<>();
    private final List<Listener<T>> listeners = new CopyOnWriteArrayList<>();

    Store() {}

    /** The object that a {@link Listener} is told of: as it is now or, if it is gone, as it was. */
    public static <T> T latest(@Nullable T before, @Nullable T after) {
        return Objects.requireNonNull(after == null ? before : after);
    }

    static String keyOf(JsonNode object) {
        return key(Json.namespace(object), Json.name(object));
    }

    private static String key(String namespace, String name) {
        return namespace.isEmpty() ? name : namespace + "/" + name;
    }

    public @Nullable T get(String namespace, String name) {
        return items.get(key(namespace, name));
    }

    /** A live view. */
    public Collection<T> all() {
        return Collections.unmodifiableCollection(items.values());
    }

    /** Keeps the objects findable by the terms that the function gives for each. */
    public synchronized Index index(Function<T, ? extends Collection<String>> terms) {
        Index index = new Index(terms);
        items.forEach((key, item) -> index.move(key, null, item));
        indexes.add(index);
        return index;
    }

    /** Reports later changes; what is there already is not replayed. */
    public Subscription listen(Listener<T> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    @Nullable
    T get(String key) {
        return items.get(key);
    }

    void retain(Set<String> keys) {
        items.keySet().stream().filter(key -> !keys.contains(key)).toList().forEach(key -> set(key, null));
    }

    synchronized void set(String key, @Nullable T after) {
        T before = after == null ? items.remove(key) : items.put(key, after);
        if (Objects.equals(before, after)) {
            return;
        }
        indexes.forEach(index -> index.move(key, before, after));
        for (Listener<T> listener : listeners) {
            try {
                listener.changed(before, after);
            } catch (RuntimeException e) {
                LOG.error("a listener failed on {}", key, e);
            }
        }
    }

    public final class Index {
        private final Function<T, ? extends Collection<String>> terms;
        private final Map<String, Set<String>> keysByTerm = new ConcurrentHashMap<>();

        private Index(Function<T, ? extends Collection<String>> terms) {
            this.terms = terms;
        }

        public Stream<T> find(String term) {
            return keysByTerm.getOrDefault(term, Set.of()).stream().flatMap(key -> Stream.ofNullable(items.get(key)));
        }

        /** Adds before it removes, so that a reader never misses an object that keeps a term. */
        private void move(String key, @Nullable T before, @Nullable T after) {
            Set<String> kept = after == null ? Set.of() : Set.copyOf(terms.apply(after));
            kept.forEach(term -> keysByTerm
                    .computeIfAbsent(term, unused -> ConcurrentHashMap.newKeySet(1))
                    .add(key));
            for (String term : before == null ? List.<String>of() : terms.apply(before)) {
                Set<String> keys = keysByTerm.get(term);
                if (!kept.contains(term) && keys != null && keys.remove(key) && keys.isEmpty()) {
                    keysByTerm.remove(term);
                }
            }
        }
    }
}
