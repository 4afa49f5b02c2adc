package dev.nsmith.engine.sync;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Listing;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Spares a backlog the read before each create. Once one name has been missed in many namespaces, a single list finds
 * those that have it. If that is out of date, the create fails as it does after any race.
 */
final class NameSurvey {
    private static final int MISSES_BEFORE_A_LIST = 20;
    private static final Duration LIFE = Duration.ofSeconds(30);

    private final Cluster cluster;
    private final Map<DesiredObject.Id, Survey> surveys = new ConcurrentHashMap<>();
    private volatile long expiry = System.nanoTime();

    NameSurvey(Cluster cluster) {
        this.cluster = cluster.reading(Shape.of("namespace").under("metadata"));
    }

    /** True at most once for each namespace, so that any second try reads. */
    boolean showsAbsent(ObjectAction.Read read) {
        if (expiry - System.nanoTime() < 0) {
            surveys.clear();
            expiry = System.nanoTime() + LIFE.toNanos();
        }
        return read.resource().namespaced()
                && surveys.computeIfAbsent(read.id(), id -> new Survey()).showsAbsent(read);
    }

    private final class Survey {
        private final Set<String> toRead = ConcurrentHashMap.newKeySet();
        private final AtomicInteger misses = new AtomicInteger();
        private volatile boolean listed;

        /** Only the one caller that makes the list waits for it. */
        boolean showsAbsent(ObjectAction.Read read) {
            boolean known = listed;
            boolean first = toRead.add(read.namespace());
            if (first && misses.incrementAndGet() == MISSES_BEFORE_A_LIST) {
                list(read);
            }
            return known && first;
        }

        private void list(ObjectAction.Read read) {
            try {
                Selection others =
                        Selection.all(read.resource().kind()).named(read.id().name());
                new Listing(cluster, read.resource(), others).listCached(object -> toRead.add(Json.namespace(object)));
                listed = true;
            } catch (ApiException e) {
                // Each namespace is then read by itself.
            }
        }
    }
}
