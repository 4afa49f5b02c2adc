package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Listeners;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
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
    private static final String RELISTING = "its version expired, so it is being listed again";
    private static final Duration HICCUP = Duration.ofSeconds(10);
    private static final Duration LONG_LIST = Duration.ofMinutes(2);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration RETRY = Duration.ofSeconds(5);

    /** The server ends each request after this long, so a longer silence shows a dead connection. */
    private static final Duration TERM = Duration.ofSeconds(15);

    private final Cluster cluster;
    private final Selection selection;
    private final Function<JsonNode, @Nullable T> parser;
    private final Store<T> store = new Store<>();
    private final Listeners statusListeners = new Listeners();
    private final CompletableFuture<Boolean> tried = new CompletableFuture<>();
    private final Thread thread;
    /** Where the next watch begins, or empty for a new list. */
    private String version = "";

    private volatile boolean closed;
    private volatile Subscription staleness = () -> {};
    private volatile CacheStatus status = CacheStatus.STARTING;
    private volatile String trouble = "not listed yet";
    private volatile @Nullable Resource resource;
    private volatile long currentAt = System.nanoTime();
    private volatile long knownAt = System.nanoTime();

    Watch(Cluster cluster, Selection selection, Function<JsonNode, @Nullable T> parser) {
        this.cluster = cluster;
        this.selection = selection;
        this.parser = parser;
        this.thread = Threads.daemons("watch " + selection).newThread(this::run);
    }

    Watch<T> start() {
        staleness = cluster.meter.staleness(selection.toString(), () -> (System.nanoTime() - currentAt) / 1e9);
        thread.start();
        return this;
    }

    public Kind kind() {
        return selection.kind();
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

    /** What is wrong, once it has lasted longer than an API server's restart or, if nothing has failed, than a long list. */
    public Optional<String> lastingTrouble() {
        Duration grace = trouble.equals(RELISTING) || status == CacheStatus.STARTING ? LONG_LIST : HICCUP;
        return status.isKnown() || System.nanoTime() - knownAt < grace.toNanos()
                ? Optional.empty()
                : Optional.of("cannot watch " + selection.kind() + ": " + trouble);
    }

    /** How the kind is served, once that is known. */
    public Optional<Resource> resource() {
        return Optional.ofNullable(resource);
    }

    /** How the kind is served, while the store can be trusted. */
    public Optional<Resource> syncedResource() {
        return resource().filter(served -> status == CacheStatus.SYNCED);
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

    /** Waits for the first attempt to end, however it ends. */
    public void awaitFirstAttempt() {
        tried.join();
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
        closed = true;
        thread.interrupt();
        staleness.close();
    }

    private boolean isStored(JsonNode object) {
        return Objects.equals(parser.apply(object), store.get(Store.keyOf(object)));
    }

    private void run() {
        while (!closed) {
            try {
                Resource found = findResource().orElse(null);
                version = Objects.equals(found, resource) ? version : "";
                resource = found;
                resource().ifPresentOrElse(this::follow, this::clear);
            } catch (RuntimeException e) {
                // A 403 is not final: a starting API server gives it, and a role may be granted later.
                boolean forbidden = e instanceof ApiException refusal && refusal.isForbidden();
                if (!closed) {
                    become(forbidden ? CacheStatus.FORBIDDEN : CacheStatus.BROKEN, String.valueOf(e.getMessage()));
                }
            }
            Threads.sleep(status == CacheStatus.BROKEN ? TICK : RETRY);
        }
    }

    /** A starting API server lists a CRD's kind a moment after it serves it, and that must not pass for "no objects". */
    private Optional<Resource> findResource() {
        Cluster api = cluster.withTimeout(RETRY, Cluster.PATIENCE);
        return api.discovery()
                .find(selection.kind())
                .or(() -> resource().filter(last -> new Listing(api, last, selection).serves()));
    }

    private void clear() {
        currentAt = System.nanoTime();
        become(CacheStatus.MISSING, "the cluster does not serve " + selection.kind());
        store.retain(Set.of());
    }

    /** Catches up or lists, and then watches from there until something fails. */
    private void follow(Resource served) {
        if (Collections.disjoint(cluster.visible(served), List.of("", selection.name()))) {
            throw new ApiException(403, "the installation may not list " + served);
        }
        if (!version.isEmpty()) {
            catchUp(served);
        }
        Listing listing = new Listing(cluster, served, selection);
        while (!closed) {
            if (version.isEmpty()) {
                // Half a new list is not to be planned from, though it is no fault and raises no alarm.
                if (status == CacheStatus.SYNCED) {
                    knownAt = System.nanoTime();
                    trouble = RELISTING;
                    status = CacheStatus.BROKEN;
                    statusListeners.tell();
                }
                Set<String> listed = new HashSet<>();
                version = listing.list(this::put, listed);
                store.retain(listed);
            }
            long opened = System.nanoTime();
            Runnable synced = () -> {
                currentAt = opened;
                become(CacheStatus.SYNCED, "");
            };
            listing.follow(version, TERM, synced, this::accept);
            // So that a server which ends every watch at once is not asked in a tight loop.
            Threads.sleep(TICK.minusNanos(System.nanoTime() - opened));
        }
    }

    /**
     * Reads the events that a failure made us miss, in short watches that do not yet count as synced, until one brings none.
     * The server accepts a watch before it replays those events, and before it says that our version has expired.
     */
    private void catchUp(Resource served) {
        Listing listing = new Listing(cluster.withTimeout(RETRY), served, selection);
        AtomicBoolean behind = new AtomicBoolean(true);
        try {
            for (int round = 0; round < 3 && !version.isEmpty() && behind.get(); round++) {
                behind.set(false);
                listing.follow(version, TICK, () -> {}, event -> {
                    behind.compareAndSet(false, !event.path("type").asText().equals("BOOKMARK"));
                    return accept(event);
                });
            }
        } catch (ApiException e) {
            // The server has just answered discovery, so the fault may lie in the events. A list gets past those.
            behind.set(true);
        }
        version = behind.get() ? "" : version;
    }

    /** Returns whether to go on. A 410 only says that our version is too old, and leaves it empty. */
    private boolean accept(JsonNode event) {
        if (closed) {
            return false;
        }
        JsonNode object = event.path("object");
        switch (event.path("type").asText()) {
            case "ADDED", "MODIFIED" -> put(object);
            case "DELETED" -> store.set(Store.keyOf(object), null);
            case "BOOKMARK" -> {}
            default -> {
                int code = object.path("code").asInt();
                if (code != 410) {
                    throw new ApiException(code, object.path("message").asText());
                }
            }
        }
        currentAt = System.nanoTime();
        version = Json.resourceVersion(object);
        return true;
    }

    private String put(JsonNode object) {
        String key = Store.keyOf(object);
        try {
            store.set(key, parser.apply(object));
        } catch (RuntimeException e) {
            cluster.meter.failed("watch");
            LOG.error("cannot read {}; its last readable version stands", key, e);
        }
        return key;
    }

    private void become(CacheStatus next, String why) {
        if (closed) {
            return;
        }
        CacheStatus previous = status;
        boolean relisted = trouble.equals(RELISTING);
        if (previous.isKnown()) {
            knownAt = System.nanoTime();
        }
        trouble = why;
        status = next;
        tried.complete(true);
        if (!next.isKnown()) {
            cluster.meter.failed("watch");
        }
        if (next != previous || relisted) {
            if (!next.isKnown()) {
                LOG.warn("cannot watch {}: {}", selection, why);
            } else if (previous != CacheStatus.STARTING && !relisted) {
                LOG.info("{}", next == CacheStatus.SYNCED ? "watching " + selection : why);
            }
            statusListeners.tell();
        }
    }
}
