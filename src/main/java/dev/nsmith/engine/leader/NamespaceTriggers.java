package dev.nsmith.engine.leader;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.sync.Dependency;
import dev.nsmith.engine.sync.Memories;
import dev.nsmith.engine.sync.Memory;
import dev.nsmith.engine.sync.Observer;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which namespaces need another look when something changes, and which of them go ahead of a backlog. */
record NamespaceTriggers(Caches caches, RuleSource rules, Memories memories, WorkQueue<String> queue, Runnable afterAll)
        implements Observer.Listener {
    /** Our own creates come back as events, one for each object; this makes them one look. */
    private static final Duration BATCH = Duration.ofMillis(200);

    /** Follows the caches that every replica has. */
    Subscription listen() {
        return Subscription.all(List.of(
                caches.namespaceWatch().store().listen(this::namespaceChanged),
                caches.inputs().listen(update -> {
                    if (update.matters() && !update.namespace().equals(Input.EVERYWHERE)) {
                        changed(new Dependency(update.input(), update.namespace()), false);
                    }
                }),
                caches.onGeneralChange(this::everything)));
    }

    @Override
    public void changed(Dependency objects, boolean drifted) {
        if (drifted) {
            hurry(objects.namespace());
        } else {
            queue.addAfter(objects.namespace(), BATCH);
        }
        memories.dependentsOf(objects).forEach(queue::add);
        // No sync reads the sources of a rule in Audit mode, so none has noted that it depends on them.
        if (rules.current().audited().stream()
                .flatMap(rule -> caches.settings().sourcesOf(rule).stream())
                .anyMatch(source -> source.input().equals(objects.input()))) {
            (objects.input().selection().namespace().isEmpty() ? caches.descendants(objects.namespace()) : caches.all())
                    .forEach(other -> queue.addAfter(other.name(), BATCH));
        }
    }

    @Override
    public void everything() {
        List<String> names = caches.all().map(CachedNamespace::name).toList();
        names.forEach(name -> memories.of(name).progress.invalidate());
        names.forEach(queue::add);
        afterAll.run();
    }

    /** Call it before the cache is read. A look that comes before a patch's event sees the old keys, so that event is news. */
    static void lookingAt(Memory memory) {
        synchronized (memory) {
            Memory.Expected patch = memory.expected;
            memory.expected = patch == null ? null : new Memory.Expected(patch.after(), false);
        }
    }

    private void hurry(String name) {
        memories.of(name).progress.hurry();
        queue.add(name);
    }

    private void namespaceChanged(@Nullable CachedNamespace before, @Nullable CachedNamespace after) {
        String name = Store.latest(before, after).name();
        if (before == null) {
            memories.of(name).appearedAt = Instant.now();
        }

        queueItself(name, before, after);

        if (differ(before, after, NamespaceTriggers::placeInTree)) {
            caches.descendants(name).forEach(below -> queue.add(below.name()));
            Stream.of(before, after)
                    .filter(Objects::nonNull)
                    .map(CachedNamespace::declaredParent)
                    .filter(Objects::nonNull)
                    .forEach(queue::add);
        } else {
            // A child that inherits something new changes in turn, and so reaches its own children. Under Audit it does
            // not.
            (rules.current().audited().isEmpty() ? caches.children(name) : caches.descendants(name))
                    .forEach(child -> queue.add(child.name()));
        }
    }

    /** The event of our own patch is no news, and must jump no queue. */
    private void queueItself(String name, @Nullable CachedNamespace before, @Nullable CachedNamespace after) {
        Memory memory = memories.of(name);
        Memory.Expected patch;
        synchronized (memory) {
            patch = memory.expected;
            memory.expected = null;
        }
        Set<Key> unexpected = patch != null
                        && after instanceof Namespace stored
                        && !stored.terminating()
                        && patch.after().uid().equals(stored.uid())
                ? patch.after().keysDifferingFrom(stored)
                : null;
        if (patch != null && patch.isFinal() && Set.of().equals(unexpected)) {
            return;
        }
        if ((unexpected != null && Set.of(Keys.RECORD).containsAll(unexpected))
                || !differ(before, after, NamespaceTriggers::content)) {
            queue.add(name);
        } else {
            memory.touchedAt = before == null ? Instant.MIN : Instant.now();
            hurry(name);
        }
    }

    private static Object content(CachedNamespace namespace) {
        return List.of(namespace.uid(), namespace instanceof Namespace whole ? whole.keys() : placeInTree(namespace));
    }

    private static Object placeInTree(CachedNamespace namespace) {
        return Arrays.asList(namespace.declaredParent(), namespace.isDeclaredRoot(), namespace.terminating());
    }

    private static boolean differ(
            @Nullable CachedNamespace before,
            @Nullable CachedNamespace after,
            Function<CachedNamespace, Object> aspect) {
        return before == null || after == null || !aspect.apply(before).equals(aspect.apply(after));
    }
}
