package dev.nsmith.feature.children;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.Namespaces;
import dev.nsmith.engine.ReadyCondition;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one ChildNamespace's namespace and status up to date. For one thread. */
final class ChildReconciler {
    static final String WAITING = "WaitingForObjects";

    private static final ReadyCondition JUST_CREATED = new ReadyCondition(false, WAITING, "its namespace was created");
    private static final ReadyCondition CREATED =
            new ReadyCondition(true, "Created", "its namespace has all its objects");
    private static final ReadyCondition ADOPTED = new ReadyCondition(
            true, "Adopted", "its namespace was a child already, so keeps its own labels, and is never deleted");
    private static final Duration USUAL_WAIT = Duration.ofSeconds(3);

    private static final Logger LOG = LoggerFactory.getLogger(ChildReconciler.class);

    private final Engine engine;
    private final Caches caches;
    private final Sync sync;
    private final Cluster cluster;
    private final Countdowns countdowns;
    private final ChildDeleter deleter;

    /** By UID, the statuses that could not be stored yet. They say which keys a namespace was given, which nothing else does. */
    private final Map<String, ObjectNode> unstored = new ConcurrentHashMap<>();

    /** By UID, the version that our last write of its status replaced. Another event follows for that. */
    private final Map<String, String> replaced = new ConcurrentHashMap<>();

    /** The UID of the CRD. That cannot go before its ChildNamespaces do, so it is read again after any deletion. */
    private volatile @Nullable String definition;

    /** The last namespace that this leader created, unless it has tried another since. */
    private @Nullable Namespace lastBorn;

    ChildReconciler(Engine engine, Sync sync, Countdowns countdowns, ChildDeleter deleter) {
        this.engine = engine;
        this.caches = engine.caches();
        this.sync = sync;
        this.cluster = sync.cluster();
        this.countdowns = countdowns;
        this.deleter = deleter;
    }

    void forget(ChildNamespace gone) {
        unstored.remove(gone.uid());
        replaced.remove(gone.uid());
        definition = null;
    }

    /** With these namespaces as they are stored now, since the cache may not have our own last write. */
    Facts facts(List<String> live) {
        return engine.facts()
                .writtenBy(Facts.Writer.NSMITH)
                .withTree(caches.withLive(
                        live,
                        name -> live.contains(name) && !caches.settings().excludes(name),
                        name -> Namespaces.read(cluster, name).map(whole -> whole)));
    }

    /** Returns whether it still waits for the same thing. The many that the cache refuses cost no request. */
    boolean reconcile(ChildNamespace stored) {
        if (stored.resourceVersion().equals(replaced.get(stored.uid()))) {
            return false;
        }
        replaced.remove(stored.uid());
        ObjectNode pending = unstored.get(stored.uid());
        ChildNamespace child = pending == null ? stored : stored.withCreatorAndStatus(stored.creator(), pending);
        Facts facts = factsFor(child);
        CachedNamespace known = facts.tree().get(child.name());
        Namespace namespace = caches.whole(known).orElse(null);
        if (known != null && namespace == null) {
            return true;
        }
        ObjectNode status = child.status() instanceof ObjectNode last ? last.deepCopy() : Json.object();
        status.remove("expiresAt");
        child.expiresAt().ifPresent(end -> status.put("expiresAt", end.toString()));
        if (namespace != null && child.bore(namespace)) {
            status.put("namespaceUID", namespace.uid());
        }
        ReadyCondition ready;
        try {
            if (namespace != null && countdowns.passesTo(child, namespace)) {
                ready = takeOver(stored, namespace, status);
            } else if (child.isExpired(facts.now())) {
                String fate =
                        deleter.expire(child, facts).map(why -> ", " + why).orElse("");
                ready = ReadyCondition.stalled("Expired", "its ttl is over" + fate);
            } else {
                ready = namespace == null ? create(child, facts, status) : keep(child, namespace, facts, status);
            }
        } catch (ApiException e) {
            if (e.isStale()) {
                throw e;
            }
            ready = new ReadyCondition(
                    false, e.isTransient() ? "Pending" : "Refused", e.getMessage(), !e.isTransient());
        }
        unstored.put(child.uid(), ready.into(status, child.generation(), child.status(), facts.now()));
        store(stored, status);
        unstored.remove(child.uid());
        // A new reason brings its own event, and its pauses begin short.
        return !ready.ready()
                && ready.reason().equals(stored.reason())
                && !(namespace == null && child.isExpired(facts.now()));
    }

    /** The cache may lack its own last namespace, or the latest of its parent. Any other of that name makes the create fail. */
    private Facts factsFor(ChildNamespace child) {
        Facts cached = facts(List.of());
        if (caches.get(child.name()) != null || child.isExpired(cached.now())) {
            return cached;
        }
        if (!child.namespaceUid().isEmpty()) {
            return facts(List.of(child.name(), child.parent()));
        }

        boolean mayCreate = child.status().path("conditions").isEmpty()
                || new ChildGuard(child, cached, caches).check().isEmpty();
        return mayCreate ? facts(List.of(child.parent())) : cached;
    }

    private ReadyCondition create(ChildNamespace child, Facts facts, ObjectNode status) {
        // Once the cache has our last namespace it has all before that, an earlier leader's too. It refuses the many
        // that wait, with no list.
        boolean caughtUp = lastBorn != null
                && caches.children(String.valueOf(lastBorn.declaredParent()))
                        .map(CachedNamespace::uid)
                        .anyMatch(lastBorn.uid()::equals);
        ChildGuard guard = new ChildGuard(child, facts, caches);
        Optional<ChildGuard.Refusal> refusal =
                guard.check().or(() -> caughtUp ? Optional.empty() : guard.checkRoom(this::descendants));
        if (refusal.isPresent()) {
            return refusal.get().condition();
        }
        if (status.remove("namespaceUID") != null) {
            // First, so that the next namespace is known as this one's even if nothing else is noted.
            return new ReadyCondition(false, "Creating", "its namespace was deleted, and is made anew");
        }
        String under = confirm(child);
        Map<Key, String> keys = new HashMap<>(guard.planned(null).keys());
        keys.putAll(
                Map.of(ChildNamespace.BORN_OF, child.uid(), ChildNamespace.BORN_UNDER, child.parent() + "/" + under));
        ObjectNode manifest = Resource.NAMESPACES.kind().newObject("", child.name());
        put(keys, manifest.withObjectProperty("metadata"));
        lastBorn = null;
        Namespace born = Namespace.from(cluster.create(Resource.NAMESPACES, manifest));
        lastBorn = born;
        LOG.info("namespace {}: created for {}", child.name(), child);
        put(child.keys(), status.put("namespaceUID", born.uid()));
        return JUST_CREATED;
    }

    /** Throws unless it is still stored as it is cached. Returns the UID of its CRD. */
    private String confirm(ChildNamespace child) {
        String uid = definition;
        if (uid == null) {
            uid = cluster.discovery()
                    .definitionUid(ChildNamespace.RESOURCE)
                    .orElseThrow(() -> ApiException.stale("the CRD is being deleted"));
            // Before the read, so that this one's deletion is still to come.
            definition = uid;
        }
        try {
            if (ChildNamespace.read(cluster, child.parent(), child.name())
                    .filter(live -> live.uid().equals(child.uid())
                            && live.resourceVersion().equals(child.resourceVersion()))
                    .isEmpty()) {
                throw ApiException.stale(child + " changed meanwhile");
            }
            return uid;
        } catch (RuntimeException e) {
            definition = null;
            throw e;
        }
    }

    /** The status comes first, so that the namespace is known as this one's from the moment that its label says so. */
    private ReadyCondition takeOver(ChildNamespace stored, Namespace namespace, ObjectNode status) {
        if (stored.namespaceUid().equals(namespace.uid())) {
            Namespace passed = namespace.withKeys(Map.of(ChildNamespace.BORN_OF, stored.uid()));
            patch(passed, List.of(ChildNamespace.BORN_OF, Keys.DELETE_AFTER));
        } else {
            put(countdowns.keysOf(namespace), status.put("namespaceUID", namespace.uid()));
        }
        return new ReadyCondition(
                false, "Pending", "it takes over the namespace of the ChildNamespace that it replaces");
    }

    private ReadyCondition keep(ChildNamespace child, Namespace namespace, Facts facts, ObjectNode status) {
        if (namespace.terminating()) {
            return new ReadyCondition(false, "Terminating", "a namespace of this name is being deleted");
        }
        ChildGuard guard = new ChildGuard(child, facts, caches);
        boolean born = child.bore(namespace) && child.parent().equals(namespace.declaredParent());
        if (!born || !child.keys().equals(child.appliedKeys())) {
            Optional<ChildGuard.Refusal> refusal = born ? guard.checkEdit(namespace) : guard.check();
            if (refusal.isPresent()) {
                return refusal.get().condition();
            }
            if (born) {
                Namespace planned = guard.planned(namespace);
                patch(planned, namespace.keysDifferingFrom(planned));
                put(child.keys(), status);
            }
        }
        if (child.reason().equals(WAITING)
                && child.created().plus(USUAL_WAIT).isAfter(facts.now())
                && sync.memories().isUrgent(child.name())) {
            // The reconciler is at work there, and tells when it is done.
            return JUST_CREATED;
        }
        Optional<String> lack = child.isReady() ? Optional.empty() : lacking(namespace, facts);
        if (lack.isPresent()) {
            return new ReadyCondition(
                    false, WAITING, lack.get() + "; if that lasts, see kubectl get events -n " + child.name());
        }
        return born ? CREATED : ADOPTED;
    }

    /** What the reconciler has yet to put there. */
    private Optional<String> lacking(Namespace namespace, Facts facts) {
        Diff diff = sync.observer()
                .diff(Planner.plan(
                        PlanInput.stored(namespace), caches.withParentOf(namespace, facts), TakeBack.NOTHING));
        Stream<String> objects = diff.actions().stream().flatMap(action -> {
            if (action instanceof ObjectAction.Request request) {
                return Stream.of(request.id() + " is not in place");
            }
            if (action instanceof ObjectAction.Wait hold) {
                return hold.cache().isKnown()
                        ? Stream.empty()
                        : Stream.of("its " + hold.kind() + " objects are not known yet");
            }
            return Stream.of(((ObjectAction.Report) action).problem())
                    .filter(problem -> problem.reason().isBlocking())
                    .map(Problem::describe);
        });
        return Stream.concat(
                        objects, namespace.has(Keys.READY, "false") ? Stream.of("its Pods are held") : Stream.empty())
                .findFirst();
    }

    /** A namespace is born with its tree labels, so a list finds those that the cache does not have yet. */
    private long descendants(String top) {
        Stream<CachedNamespace> cached = caches.descendants(top);
        List<Namespace> listed = cluster.reading(Shape.of("name").under("metadata"))
                .list(Resource.NAMESPACES, "", Keys.treeLabel(top).name(), Namespace::from);
        return Stream.concat(cached, listed.stream())
                .map(CachedNamespace::name)
                .filter(name -> !name.equals(top))
                .distinct()
                .count();
    }

    private void patch(Namespace next, Collection<Key> changed) {
        cluster.patch(Resource.NAMESPACES, "", next.name(), next.mergePatch(changed));
    }

    private void store(ChildNamespace child, ObjectNode status) {
        Json.statusPatch(child.status(), status).ifPresent(patch -> {
            patch.putObject("metadata").put("resourceVersion", child.resourceVersion());
            JsonNode written = cluster.patchStatus(ChildNamespace.RESOURCE, child.parent(), child.name(), patch);
            // An older CRD may drop all that was new.
            if (!ChildNamespace.from(written).resourceVersion().equals(child.resourceVersion())) {
                replaced.put(child.uid(), child.resourceVersion());
            }
        });
    }

    private static void put(Map<Key, String> keys, ObjectNode holder) {
        Key.Section.ALL.forEach(section -> holder.remove(section.field()));
        keys.forEach(
                (key, value) -> holder.withObjectProperty(key.section().field()).put(key.name(), value));
    }
}
