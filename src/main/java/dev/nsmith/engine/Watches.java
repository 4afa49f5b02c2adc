package dev.nsmith.engine;

import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.GrantedWatch;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Listeners;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import dev.nsmith.kube.model.Subscription;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A watch for each {@link Input} that has been asked about. It starts with the first question. */
public final class Watches implements Inventory, Subscription {
    /** While the watch is not {@code synced}, a change of its status follows. */
    public record Update<T>(
            Input<T> input, @Nullable T before, @Nullable T after, boolean synced) {
        public T item() {
            return Store.latest(before, after);
        }

        public String namespace() {
            return input.namespaceOf(item());
        }

        public boolean matters() {
            return synced && (before == null || after == null || input.matters(before, after));
        }
    }

    private final Cluster cluster;
    private final Map<Input<?>, GrantedWatch<?>> watches = new ConcurrentHashMap<>();
    private final List<Consumer<Update<?>>> listeners = new CopyOnWriteArrayList<>();
    private final Listeners statusListeners = new Listeners();

    public Watches(Cluster cluster) {
        this.cluster = cluster.reading(Shape.OBJECT);
    }

    /** Each watch was opened for the input that it is stored under. */
    @SuppressWarnings("unchecked")
    public <T> GrantedWatch<T> of(Input<T> input) {
        return (GrantedWatch<T>) watches.computeIfAbsent(input, unused -> open(input));
    }

    /** A live view. */
    public Map<Input<?>, GrantedWatch<?>> all() {
        return Collections.unmodifiableMap(watches);
    }

    @Override
    public CacheStatus status(Input<?> input) {
        return of(input).status();
    }

    @Override
    public Optional<Resource> resource(Input<?> input) {
        return of(input).resource();
    }

    @Override
    public <T> Stream<T> in(Input<T> input, String namespace) {
        return of(input).in(namespace);
    }

    /** The listener runs on a watch's thread, so it must only queue work. */
    public Subscription listen(Consumer<Update<?>> listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
    }

    public Subscription onStatusChange(Runnable listener) {
        return statusListeners.add(listener);
    }

    public void closeIf(Predicate<Input<?>> unwanted) {
        watches.forEach((input, watch) -> {
            if (unwanted.test(input)) {
                watches.remove(input);
                watch.close();
            }
        });
    }

    @Override
    public void close() {
        watches.values().forEach(GrantedWatch::close);
    }

    private <T> GrantedWatch<T> open(Input<T> input) {
        return GrantedWatch.start(
                cluster,
                input.selection(),
                object -> Optional.ofNullable(input.parse(object))
                        .map(input::bounded)
                        .orElse(null),
                input::namespaceOf,
                (before, after, synced) ->
                        listeners.forEach(listener -> listener.accept(new Update<>(input, before, after, synced))),
                statusListeners::tell);
    }
}
