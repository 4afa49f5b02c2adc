package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches a selection as far as RBAC allows, and finds its objects by namespace. Secrets may be granted a name at a
 * time, so for those it keeps asking which, and has a {@link Watch} for each.
 */
public final class GrantedWatch<T> implements Subscription {
    private static final Duration ASK_AGAIN = Duration.ofSeconds(3);

    private record Part<T>(Watch<T> watch, Store<T>.Index byNamespace) {}

    private final Cluster cluster;
    private final Selection selection;
    private final Function<Selection, Part<T>> newPart;
    private final Runnable onStatusChange;
    private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
    private final Thread asker = Threads.daemons("grants").newThread(this::keepAsking);

    /** By name. The empty one stands for the whole selection. */
    private volatile Map<String, Part<T>> parts = Map.of();

    private volatile CacheStatus withoutParts = CacheStatus.STARTING;
    private volatile String trouble = "not listed yet";
    private volatile boolean closed;

    /** Called on a watch's thread. While that is not {@code synced}, a change of status follows. */
    public interface Listener<T> {
        void changed(@Nullable T before, @Nullable T after, boolean synced);
    }

    private GrantedWatch(
            Cluster cluster, Selection selection, Runnable onStatusChange, Function<Selection, Part<T>> newPart) {
        this.cluster = cluster;
        this.selection = selection;
        this.onStatusChange = onStatusChange;
        this.newPart = newPart;
    }

    public static <T> GrantedWatch<T> start(
            Cluster cluster,
            Selection selection,
            Function<JsonNode, @Nullable T> parser,
            Function<T, String> namespaceOf,
            Listener<T> listener,
            Runnable onStatusChange) {
        GrantedWatch<T> granted = new GrantedWatch<>(cluster, selection, onStatusChange, part -> {
            Watch<T> watch = new Watch<>(cluster, part, parser);
            Store<T> store = watch.store();
            store.listen((before, after) -> listener.changed(before, after, watch.status() == CacheStatus.SYNCED));
            watch.onStatusChange(onStatusChange);
            return new Part<>(watch, store.index(item -> List.of(namespaceOf.apply(item))));
        });
        if (selection.kind().equals(Kind.SECRET)) {
            granted.asker.start();
        } else {
            granted.follow(Set.of(""));
            granted.asked.complete(true);
        }
        return granted;
    }

    /** The worst of its parts'. */
    public CacheStatus status() {
        return parts.isEmpty() ? withoutParts : unsynced().map(Watch::status).orElse(CacheStatus.SYNCED);
    }

    /** Why the status is not {@code SYNCED}. */
    public String trouble() {
        return unsynced().map(Watch::trouble).orElse(trouble);
    }

    public Optional<String> lastingTrouble() {
        return unsynced().flatMap(Watch::lastingTrouble);
    }

    /** How the kind is served and granted, once that is known. */
    public Optional<Resource> resource() {
        Map<String, Part<T>> now = parts;
        Part<T> whole = now.get("");
        return whole != null ? whole.watch.resource() : Optional.of(Resource.SECRETS.limitedTo(now.keySet()));
    }

    public Stream<T> in(String namespace) {
        return parts.values().stream().flatMap(part -> part.byNamespace.find(namespace));
    }

    public Stream<T> all() {
        return parts.values().stream().flatMap(part -> part.watch.store().all().stream());
    }

    /** Whether it has this object as the server has it now, if the server has it and RBAC grants it. */
    public boolean knows(String namespace, String name) {
        Part<T> part = parts.getOrDefault(name, parts.get(""));
        return part == null
                || !List.of("", name).contains(selection.name())
                || (part.watch.knows(namespace, name) && part.watch.status() == CacheStatus.SYNCED);
    }

    /** Waits for the first attempt to end, however it ends. */
    public void awaitFirstAttempt() {
        asked.join();
        parts.values().forEach(part -> part.watch.awaitFirstAttempt());
    }

    @Override
    public synchronized void close() {
        closed = true;
        asker.interrupt();
        parts.values().forEach(part -> part.watch.close());
    }

    private Optional<Watch<T>> unsynced() {
        for (Part<T> part : parts.values()) {
            if (part.watch.status() != CacheStatus.SYNCED) {
                return Optional.of(part.watch);
            }
        }
        return Optional.empty();
    }

    private void keepAsking() {
        while (!closed) {
            CacheStatus before = status();
            try {
                follow(grantedNames());
                trouble = "RBAC grants none of " + selection;
                withoutParts = CacheStatus.FORBIDDEN;
            } catch (ApiException e) {
                trouble = e.getMessage();
                withoutParts = CacheStatus.BROKEN;
            }
            asked.complete(true);
            if (status() != before) {
                onStatusChange.run();
            }
            Threads.sleep(ASK_AGAIN);
        }
    }

    private Set<String> grantedNames() {
        Set<String> own = cluster.access().may("list", Resource.SECRETS, selection.name())
                ? Set.of(selection.name())
                : selection.name().isEmpty() ? cluster.access().grants().listable(Resource.SECRETS) : Set.of();
        Set<String> visible = cluster.visible(Resource.SECRETS);
        return visible.contains("")
                ? own
                : own.contains("")
                        ? visible
                        : own.stream().filter(visible::contains).collect(Collectors.toSet());
    }

    private synchronized void follow(Set<String> names) {
        Map<String, Part<T>> old = parts;
        if (closed || names.equals(old.keySet())) {
            return;
        }
        Map<String, Part<T>> next = new HashMap<>(old);
        next.keySet().retainAll(names);
        for (String name : names) {
            next.computeIfAbsent(name, unused -> newPart.apply(name.isEmpty() ? selection : selection.named(name)));
        }
        parts = Map.copyOf(next);
        watchesOnlyIn(old, next).forEach(Watch::close);
        // Only now, so that a listener finds the part that it is told of.
        watchesOnlyIn(next, old).forEach(Watch::start);
        if (!old.isEmpty()) {
            onStatusChange.run();
        }
    }

    private Stream<Watch<T>> watchesOnlyIn(Map<String, Part<T>> these, Map<String, Part<T>> others) {
        return these.entrySet().stream()
                .filter(named -> !others.containsKey(named.getKey()))
                .map(named -> named.getValue().watch);
    }
}
