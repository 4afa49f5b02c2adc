package dev.nsmith.provision;

import static java.util.Objects.requireNonNull;

import dev.nsmith.cluster.Cluster;
import dev.nsmith.cluster.Selection;
import dev.nsmith.cluster.Store;
import dev.nsmith.cluster.Watch;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Resource;
import dev.nsmith.util.Subscription;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Our objects, of each kind that has been asked about. A kind's watch starts with the first question. */
final class Inventory implements Subscription {
    /** Our objects of one kind. */
    record Shelf(Kind kind, Watch<Provisioned> watch, Store<Provisioned>.Index byNamespace) {
        Stream<Provisioned> in(String namespace) {
            return byNamespace.find(namespace);
        }

        /** How to write the kind, while its cache can be trusted. */
        Optional<Resource> resource() {
            return watch.syncedResource();
        }
    }

    private final Cluster cluster;
    private final List<Provisioner.Listener> listeners = new CopyOnWriteArrayList<>();
    private final Map<Kind, Shelf> shelves = new ConcurrentHashMap<>();
    private final Map<String, Map<String, Mark>> departed = new ConcurrentHashMap<>();

    Inventory(Cluster cluster) {
        this.cluster = cluster;
    }

    void listen(Provisioner.Listener listener) {
        listeners.add(listener);
    }

    Shelf shelf(Kind kind) {
        return shelves.computeIfAbsent(kind, this::open);
    }

    Collection<Shelf> shelves() {
        return shelves.values();
    }

    /** The mark that an object had until someone stripped it, as {@code kubectl replace} does. */
    @Nullable
    Mark formerMark(String namespace, String uid) {
        return departed.getOrDefault(namespace, Map.of()).get(uid);
    }

    void forgetDeparted(String namespace) {
        departed.remove(namespace);
    }

    /** Stops asking for kinds that cannot be watched and that nobody wants any more. */
    void dropUnavailable(Set<Kind> wanted) {
        for (Shelf shelf : List.copyOf(shelves.values())) {
            boolean unavailable = EnumSet.of(CacheStatus.MISSING, CacheStatus.FORBIDDEN)
                    .contains(shelf.watch().status());
            if (unavailable && !wanted.contains(shelf.kind()) && shelves.remove(shelf.kind(), shelf)) {
                shelf.watch().close();
            }
        }
    }

    @Override
    public void close() {
        shelves.values().forEach(shelf -> shelf.watch().close());
    }

    private Shelf open(Kind kind) {
        Watch<Provisioned> watch = cluster.watch(Selection.all(kind).labelled(Mark.KEY), Provisioned::from);
        Shelf shelf = new Shelf(
                kind, watch, watch.store().index(object -> List.of(object.mark().namespace())));
        Runnable lookAgain = () -> listeners.forEach(Provisioner.Listener::everything);
        watch.onStatusChange(lookAgain);
        watch.store().listen((before, after) -> {
            Provisioned object = requireNonNull(after == null ? before : after);
            if (after == null) {
                departed.computeIfAbsent(object.mark().namespace(), unused -> new ConcurrentHashMap<>())
                        .put(object.uid(), object.mark());
            }
            listeners.forEach(listener -> listener.namespace(object.mark().namespace()));
        });
        if (watch.status() != CacheStatus.STARTING) {
            lookAgain.run();
        }
        return shelf;
    }
}
