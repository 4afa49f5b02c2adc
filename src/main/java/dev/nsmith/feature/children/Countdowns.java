package dev.nsmith.feature.children;

import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.model.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What this leader has seen of ChildNamespaces, and the grace periods that follow from it. A new leader starts each anew. */
final class Countdowns {
    /** @param deletes whether its namespace is to follow it */
    private record Gone(ChildNamespace child, boolean deletes, Instant at) {}

    /** So that {@code kubectl replace --force} works with no grace period too. Creation times are cut to seconds. */
    private static final Duration LEAST_TIME_TO_REPLACE = Duration.ofSeconds(2);

    private final Duration grace;

    /** By name, the deletions that we watched, in order. */
    private final Map<String, List<Gone>> gone = new HashMap<>();

    /** By the namespace's name. */
    private final Map<String, Instant> due = new HashMap<>();

    /** The UIDs of those whose ttl we have seen running, and have met no obstacle since. Their namespaces go on time. */
    private final Set<String> punctual = new HashSet<>();

    /** The garbage collector removes the finalizer of {@code --cascade=orphan} before any other. */
    private final Set<String> orphaning = new HashSet<>();

    Countdowns(Duration grace) {
        this.grace = grace;
    }

    /** Applying it again stops the countdown at once, and so even one whose deletion is about to be sent. */
    synchronized void saw(ChildNamespace child, boolean isNew, Instant now) {
        if (isNew) {
            due.remove(child.name());
        }
        if (child.expiresAt().filter(now::isBefore).isPresent()) {
            punctual.add(child.uid());
        }
        if (child.terminating() && !child.deletes()) {
            orphaning.add(child.uid());
        }
    }

    /** Without {@code counts}, its namespace is not to follow it. */
    synchronized void sawGo(ChildNamespace child, boolean counts, Instant now) {
        punctual.remove(child.uid());
        boolean orphaned = orphaning.remove(child.uid());
        due.remove(child.name());
        gone.computeIfAbsent(child.name(), name -> new ArrayList<>(1))
                .add(new Gone(child, child.deletes() && counts && !orphaned, now));
    }

    synchronized boolean concern(String name) {
        return gone.containsKey(name) || due.containsKey(name);
    }

    synchronized boolean isRunning(String name) {
        return due.containsKey(name);
    }

    /** Null if a namespace that no ChildNamespace asks for is to stay. The last one that went decides. */
    synchronized @Nullable Instant ofAbandoned(Namespace namespace, Instant now) {
        List<Gone> line = lineOf(namespace);
        Gone last = line.isEmpty() ? null : line.get(line.size() - 1);
        Gone bearer = bearerOf(namespace).orElse(null);
        boolean watched = last != null && bearer != null && (bearer.deletes || replaces(last.child, bearer));
        boolean meant = (last == null || last.deletes) && (watched || ChildDeletion.isNoted(namespace));
        return meant ? due.computeIfAbsent(namespace.name(), name -> now.plus(grace)) : null;
    }

    synchronized Instant ofExpired(ChildNamespace child, Instant now) {
        return punctual.contains(child.uid()) ? now : due.computeIfAbsent(child.name(), name -> now.plus(grace));
    }

    /** Whether it has replaced the ChildNamespace of that namespace within the grace period. */
    synchronized boolean passesTo(ChildNamespace child, Namespace namespace) {
        return !namespace.terminating()
                && namespace.get(ChildNamespace.BORN_OF) != null
                && !namespace.has(ChildNamespace.BORN_OF, child.uid())
                && child.parent().equals(ChildDeletion.parentAtBirth(namespace))
                && child.parent().equals(namespace.declaredParent())
                && (ChildDeletion.isNoted(namespace)
                        || bearerOf(namespace)
                                .filter(bearer -> replaces(child, bearer))
                                .isPresent());
    }

    /** Those that the last ChildNamespace gave it, if we saw that go. */
    synchronized Map<Key, String> keysOf(Namespace namespace) {
        return bearerOf(namespace).map(last -> last.child.appliedKeys()).orElse(Map.of());
    }

    /** Once one of these has the namespace, only its own deletion is of interest. */
    synchronized void settled(Namespace namespace, List<ChildNamespace> present) {
        List<Gone> line = gone.getOrDefault(namespace.name(), List.of());
        for (ChildNamespace child : present) {
            boolean went = line.stream().anyMatch(each -> each.child.uid().equals(child.uid()));
            if (child.bore(namespace) && !went) {
                gone.remove(namespace.name());
            }
        }
    }

    synchronized void obstructed(ChildNamespace child) {
        punctual.remove(child.uid());
    }

    /** Returns the end of a grace period that begins then. */
    synchronized Instant postpone(String name, Instant start) {
        due.put(name, start.plus(grace));
        return start.plus(grace);
    }

    synchronized void stop(String name) {
        due.remove(name);
    }

    synchronized void forget(String name) {
        due.remove(name);
        gone.remove(name);
    }

    private boolean replaces(ChildNamespace child, Gone bearer) {
        return child.created().isBefore(bearer.at.plus(Collections.max(List.of(grace, LEAST_TIME_TO_REPLACE))));
    }

    private Optional<Gone> bearerOf(Namespace namespace) {
        return lineOf(namespace).stream()
                .filter(each ->
                        each.child.bore(namespace) && !each.child.namespaceUid().isEmpty())
                .findAny();
    }

    /** Drops all but the last and the one that the namespace was made for, since a tenant can make any number. */
    private List<Gone> lineOf(Namespace namespace) {
        List<Gone> line = gone.getOrDefault(namespace.name(), new ArrayList<>());
        line.removeIf(each -> !each.child.parent().equals(ChildDeletion.parentAtBirth(namespace)));
        line.subList(0, Math.max(0, line.size() - 1)).removeIf(each -> !each.child.bore(namespace));
        return line;
    }
}
