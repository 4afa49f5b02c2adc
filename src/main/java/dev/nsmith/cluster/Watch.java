package dev.nsmith.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.Resource;
import dev.nsmith.util.Listeners;
import dev.nsmith.util.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link Store} current for a kind that may be absent, forbidden or unreachable, now or later. While it cannot,
 * the store keeps what it last knew, and {@link #status()} says so.
 */
public final class Watch<T> implements Subscription {

    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration RETRY = Duration.ofSeconds(5);
    /** The informer reconnects by itself when the server ends a watch; this many ticks let it. */
    private static final int RECONNECT_TICKS = 3;
    /** How many ticks of silence it takes before the server is asked whether there really was nothing. */
    private static final int QUIET_TICKS = 15;

    private final Cluster cluster;
    private final Metrics metrics;
    private final Selection selection;
    private final Function<JsonNode, @Nullable T> parser;
    private final Store<T> store = new Store<>();
    private final Listeners statusListeners = new Listeners();
    private final CountDownLatch tried = new CountDownLatch(1);
    private final Thread thread;

    private volatile CacheStatus status = CacheStatus.STARTING;
    private volatile String trouble = "not listed yet";
    private volatile @Nullable Resource resource;
    private volatile long currentAt = System.nanoTime();

    Watch(Cluster cluster, Metrics metrics, Selection selection, Function<JsonNode, @Nullable T> parser) {
        this.cluster = cluster;
        this.metrics = metrics;
        this.selection = selection;
        this.parser = parser;
        this.thread = new Thread(this::run, "watch " + selection);
    }

    Watch<T> start() {
        metrics.observe(
                Metrics.Gauge.CACHE_STALENESS, selection.toString(), () -> (System.nanoTime() - currentAt) / 1e9);
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    Watch<T> skip() {
        become(CacheStatus.MISSING, "not needed");
        return this;
    }

    public Store<T> store() {
        return store;
    }

    public CacheStatus status() {
        return status;
    }

    /** Why the status is not {@code SYNCED}. */
    public String trouble() {
        return trouble;
    }

    /** How the kind is served, once that is known. */
    public Optional<Resource> resource() {
        return Optional.ofNullable(resource);
    }

    /** Whether the store has this object as the server has it now, if the server has it at all. */
    public boolean knows(String namespace, String name) {
        return syncedResource().flatMap(served -> cluster.get(served, namespace, name)).stream()
                .allMatch(this::isStored);
    }

    /** Whether the store has every object in the namespace as the server has it now. */
    public boolean knowsAllIn(String namespace) {
        return syncedResource().stream()
                .noneMatch(served -> cluster.list(served, namespace, selection.label(), this::isStored)
                        .contains(false));
    }

    /** How the kind is served, while the store can be trusted. */
    public Optional<Resource> syncedResource() {
        return resource().filter(served -> status == CacheStatus.SYNCED);
    }

    /** Waits for the first attempt to end, however it ends. */
    public CacheStatus awaitFirstAttempt(Duration patience) {
        try {
            return tried.await(patience.toMillis(), TimeUnit.MILLISECONDS) ? status : CacheStatus.STARTING;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return status;
        }
    }

    public Subscription onStatusChange(Runnable listener) {
        return statusListeners.add(listener);
    }

    /** Calls the listener when an object or the status changes. */
    public Subscription onAnyChange(Runnable listener) {
        return Subscription.all(List.of(store.listen((before, after) -> listener.run()), onStatusChange(listener)));
    }

    @Override
    public void close() {
        thread.interrupt();
        metrics.forget(Metrics.Gauge.CACHE_STALENESS, selection.toString());
    }

    private boolean isStored(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return Objects.equals(
                parser.apply(object),
                store.get(
                        metadata.path("namespace").asText(),
                        metadata.path("name").asText()));
    }

    private void run() {
        try {
            while (!thread.isInterrupted()) {
                attempt();
                TimeUnit.MILLISECONDS.sleep((status == CacheStatus.BROKEN ? TICK : RETRY).toMillis());
            }
        } catch (InterruptedException closed) {
            thread.interrupt();
        }
    }

    private void attempt() throws InterruptedException {
        try {
            Resource served = findResource().orElse(null);
            resource = served;
            if (served == null) {
                currentAt = System.nanoTime();
                become(CacheStatus.MISSING, "the cluster does not serve " + selection.kind());
                List.copyOf(store.keys()).forEach(key -> store.set(key, null));
                return;
            }
            try (Informer<T> informer = new Informer<>(cluster, served, selection, store, parser)) {
                informer.start();
                become(CacheStatus.SYNCED, "");
                become(CacheStatus.BROKEN, supervise(informer, served));
            }
        } catch (RuntimeException e) {
            if (!thread.isInterrupted()) {
                // A 403 is not final: a starting API server gives it, and a role may be granted later.
                boolean forbidden = e instanceof ApiException refusal && refusal.isForbidden();
                become(forbidden ? CacheStatus.FORBIDDEN : CacheStatus.BROKEN, String.valueOf(e.getMessage()));
            }
        }
    }

    /** A starting API server lists a CRD's kind a moment after it serves it, and that must not pass for "no objects". */
    private Optional<Resource> findResource() {
        Cluster api = cluster.withTimeout(RETRY);
        return api.discover(selection.kind())
                .or(() -> resource().filter(last -> api.serves(last, selection.namespace(), selection.query())));
    }

    /** An informer can stop, or stop receiving, without an error. Returns the reason to start a new one. */
    private String supervise(Informer<T> informer, Resource served) throws InterruptedException {
        String position = "";
        int quiet = 0;
        for (int down = 0; down < RECONNECT_TICKS; down = informer.isWatching() ? 0 : down + 1) {
            if (!position.equals(informer.position())) {
                position = informer.position();
                quiet = 0;
                currentAt = System.nanoTime();
            } else if (++quiet >= QUIET_TICKS) {
                if (hasEventsAfter(position, served) && position.equals(informer.position())) {
                    return "the watch stalled";
                }
                quiet = 0;
                currentAt = System.nanoTime();
            }
            TimeUnit.MILLISECONDS.sleep(TICK.toMillis());
        }
        return "the watch ended";
    }

    private boolean hasEventsAfter(String position, Resource served) throws InterruptedException {
        String query = selection.query() + "&resourceVersion=" + Cluster.encode(position);
        boolean any = !cluster.withTimeout(RETRY.multipliedBy(2))
                .peek(served, selection.namespace(), query)
                .isEmpty();
        if (any) {
            // An event that has only just happened is still on its way to a healthy informer.
            TimeUnit.MILLISECONDS.sleep(TICK.toMillis());
        }
        return any;
    }

    private void become(CacheStatus next, String why) {
        CacheStatus previous = status;
        trouble = why;
        status = next;
        tried.countDown();
        if (!next.isKnown()) {
            metrics.failed("watch");
        }
        if (next != previous) {
            if (!next.isKnown()) {
                LOG.warn("cannot watch {}: {}", selection, why);
            } else if (previous != CacheStatus.STARTING) {
                LOG.info("{}", next == CacheStatus.SYNCED ? "watching " + selection : why);
            }
            statusListeners.tell();
        }
    }
}
