package dev.nsmith.provision;

import static java.util.Objects.requireNonNull;

import dev.nsmith.cluster.Cluster;
import dev.nsmith.cluster.Selection;
import dev.nsmith.cluster.Store;
import dev.nsmith.cluster.Watch;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.Kind;
import dev.nsmith.objects.Dependency;
import dev.nsmith.objects.Mark;
import dev.nsmith.objects.Observed;
import dev.nsmith.objects.ProvisionedObject;
import dev.nsmith.util.Shape;
import dev.nsmith.util.Subscription;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Our objects, of each kind that has been asked about. A kind's watch starts with the first question. */
final class ObjectCache implements Subscription {
    private record OfKind(Watch<ProvisionedObject> watch, Store<ProvisionedObject>.Index byNamespace) {
        Observed.Cache in(String namespace) {
            return new Observed.Cache(
                    watch.status(),
                    watch.resource().orElse(null),
                    byNamespace.find(namespace).toList());
        }
    }

    private final Cluster cluster;
    private final Observer.Listener listener;
    private final Map<Kind, OfKind> kinds = new ConcurrentHashMap<>();
    private final FormerMarks formerMarks;

    ObjectCache(Cluster cluster, FormerMarks formerMarks, Observer.Listener listener) {
        this.formerMarks = formerMarks;
        this.cluster = cluster;
        this.listener = listener;
    }

    Watch<ProvisionedObject> watch(Kind kind) {
        return kinds.computeIfAbsent(kind, this::open).watch();
    }

    Stream<Watch<?>> watches() {
        return kinds.values().stream().map(OfKind::watch);
    }

    /** True while any kind's first list is still to come. */
    boolean mayHaveAnyIn(String namespace) {
        for (OfKind cached : kinds.values()) {
            if (cached.watch.status() == CacheStatus.STARTING
                    || cached.byNamespace.find(namespace).findAny().isPresent()) {
                return true;
            }
        }
        return !formerMarks.in(namespace).isEmpty();
    }

    Observed observe(String namespace) {
        // First, so that a former mark is never seen beside its object still in the cache.
        Map<String, Mark> former = formerMarks.in(namespace);
        Map<Kind, Observed.Cache> caches = new TreeMap<>();
        kinds.forEach((kind, cached) -> caches.put(kind, cached.in(namespace)));
        return new Observed(caches, new HashMap<>(), former);
    }

    /** Stops asking for kinds that cannot be watched and that nobody wants any more. */
    void dropUnavailable(Predicate<Kind> wanted) {
        kinds.forEach((kind, cached) -> {
            boolean unavailable =
                    EnumSet.of(CacheStatus.MISSING, CacheStatus.FORBIDDEN).contains(cached.watch.status());
            if (unavailable && !wanted.test(kind) && kinds.remove(kind, cached)) {
                cached.watch.close();
            }
        });
    }

    @Override
    public void close() {
        watches().forEach(Watch::close);
    }

    private OfKind open(Kind kind) {
        Watch<ProvisionedObject> watch =
                cluster.reading(Shape.OBJECT).watch(Selection.all(kind).labelled(Mark.KEY), ProvisionedObject::from);
        watch.store().listen((before, after) -> {
            ProvisionedObject object = requireNonNull(after == null ? before : after);
            String namespace = object.mark().namespace();
            if (after == null) {
                formerMarks.add(kind, object);
            }
            if (watch.status() == CacheStatus.SYNCED) {
                listener.changed(new Dependency(kind, namespace), before != null || !object.intact());
            }
        });
        watch.onStatusChange(listener::everything);
        if (watch.status() != CacheStatus.STARTING) {
            listener.everything();
        }
        return new OfKind(
                watch, watch.store().index(object -> List.of(object.mark().namespace())));
    }
}
