package dev.nsmith.feature.children;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.EventRecorder.InvolvedObject;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.feature.hierarchy.Hierarchy;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import dev.nsmith.kube.model.Syntax;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The only code that deletes a namespace. It carries out what {@link ChildDeletion} decides. */
final class ChildDeleter implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(ChildDeleter.class);
    private static final Duration RECHECK = Duration.ofSeconds(5);

    /** What an Event last said of a namespace: that it will go, or else its final word. */
    private record Reported(InvolvedObject subject, boolean isFinal) {}

    private final Sync sync;
    private final Cluster cluster;
    private final Resolver resolver;
    private final Countdowns countdowns;
    private final Store<ChildNamespace> children;
    private final EventRecorder events;
    private final BiConsumer<String, Duration> lookAgain;
    private final Map<String, Reported> reported = new HashMap<>();

    ChildDeleter(
            Sync sync,
            Resolver resolver,
            Countdowns countdowns,
            Store<ChildNamespace> children,
            BiConsumer<String, Duration> lookAgain) {
        this.resolver = resolver;
        this.cluster = sync.cluster();
        this.sync = sync;
        this.children = children;
        this.countdowns = countdowns;
        this.lookAgain = lookAgain;
        this.events = new EventRecorder(cluster, sync.metrics(), Settings.NAME + "-children");
    }

    /** Deletes an expired one's namespace, or says when it goes or why it stays. */
    Optional<String> expire(ChildNamespace child, Facts facts) {
        CachedNamespace known = facts.tree().get(child.name());
        Plan plan = known == null || known.terminating()
                ? null
                : planLive(known, facts).orElse(null);
        if (plan == null) {
            return Optional.empty();
        }
        Namespace namespace = plan.input().namespace();
        Predicate<Optional<ChildNamespace>> isExpired =
                now -> now.filter(same -> same.uid().equals(child.uid()) && same.isExpired(Instant.now()))
                        .isPresent();
        if (!child.bore(namespace) || child.namespaceUid().isEmpty()) {
            return Optional.of("but the namespace stays, since nsmith did not create it for this ChildNamespace");
        }
        Optional<String> obstacle = obstacle(child.parent(), plan, isExpired);
        if (obstacle.isPresent()) {
            countdowns.obstructed(child);
            cancel(namespace);
            return Optional.of("but the namespace stays, since " + obstacle.get());
        }
        Instant due = countdowns.ofExpired(child, facts.now());
        if (facts.now().isBefore(due)) {
            return Optional.of("and the namespace is deleted at " + await(namespace, due, true, facts)
                    + "; raise the ttl before then to keep it");
        }
        delete(namespace, () -> isExpired.test(Optional.ofNullable(children.get(child.parent(), child.name()))));
        return Optional.empty();
    }

    /**
     * Deletes or reports a namespace that has lost its ChildNamespace.
     *
     * @param present the ChildNamespaces of that name
     */
    void followUp(String name, Facts facts, List<ChildNamespace> present) {
        CachedNamespace cached = facts.tree().get(name);
        Namespace namespace = resolver.whole(cached).orElse(null);
        if (cached != null && namespace == null) {
            lookAgain.accept(name, RECHECK);
            return;
        }
        if (namespace == null || namespace.terminating() || namespace.get(ChildNamespace.BORN_OF) == null) {
            countdowns.forget(name);
            forgetReport(name);
            if (namespace != null && !namespace.terminating()) {
                cancel(namespace);
            }
            return;
        }
        ChildDeletion.Claimant claimant =
                ChildDeletion.claimantOf(namespace, present, child -> countdowns.passesTo(child, namespace));
        Instant due = claimant == ChildDeletion.Claimant.NOBODY ? countdowns.ofAbandoned(namespace, facts.now()) : null;
        switch (ChildDeletion.next(claimant, due, !Hierarchy.isLeaf(name, facts), facts.now())) {
            case CANCEL -> {
                countdowns.forget(name);
                forgetReport(name);
                cancel(namespace);
            }
            case LEAVE -> {
                forgetReport(name);
                if (present.stream().anyMatch(child -> child.bore(namespace) && !child.isExpired(facts.now()))) {
                    cancel(namespace);
                }
                countdowns.settled(namespace, present);
            }
            case REPORT_THAT_IT_STAYS -> {
                cancel(namespace);
                if (!new Reported(InvolvedObject.of(namespace), true).equals(reported.get(name))) {
                    report(namespace, true, "stays, since nsmith did not see that go with deletionPolicy: Delete");
                }
            }
            case AWAIT_CHILDREN -> awaitChildren(namespace, facts);
            case AWAIT_GRACE -> {
                String time = await(namespace, requireNonNull(due), false, facts);
                report(
                        namespace,
                        false,
                        "is deleted at " + time + "; apply the ChildNamespace again before then to keep it");
            }
            case DELETE -> deleteAfterGrace(namespace, facts);
        }
    }

    @Override
    public void close() {
        events.close();
    }

    private void deleteAfterGrace(Namespace known, Facts facts) {
        Plan plan = planLive(known, facts).orElse(null);
        if (plan == null) {
            return;
        }
        Namespace namespace = plan.input().namespace();
        if (!namespace.uid().equals(known.uid())
                || !Objects.equals(namespace.get(ChildNamespace.BORN_OF), known.get(ChildNamespace.BORN_OF))) {
            throw ApiException.stale("namespace " + known.name() + " changed meanwhile");
        }
        Optional<String> obstacle = obstacle(ChildDeletion.parentAtBirth(namespace), plan, Optional::isEmpty);
        if (obstacle.equals(Optional.of(ChildDeletion.HAS_CHILDREN))) {
            awaitChildren(namespace, facts);
            return;
        }
        if (obstacle.isPresent()) {
            // Any other obstacle is final, or the namespace would go without warning on the day that it is lifted.
            cancel(namespace);
            report(namespace, true, "stays, since " + obstacle.get());
        } else {
            delete(namespace, () -> countdowns.isRunning(namespace.name()));
        }
        countdowns.forget(namespace.name());
        reported.put(namespace.name(), new Reported(InvolvedObject.of(namespace), true));
    }

    /** Its children may be going too. Its own wait begins when the last has. */
    private void awaitChildren(Namespace namespace, Facts facts) {
        Instant due = countdowns.postpone(namespace.name(), facts.now().plus(RECHECK));
        if (!ChildDeletion.isNoted(namespace)) {
            note(namespace, due.truncatedTo(ChronoUnit.SECONDS).toString(), false);
        }
        report(namespace, false, "is deleted once it has no children; apply the ChildNamespace again to keep it");
        lookAgain.accept(namespace.name(), RECHECK);
    }

    /** Notes the time on the namespace, for people and for the next leader, and returns it as it is noted. */
    private String await(Namespace namespace, Instant due, boolean expired, Facts facts) {
        String time = due.truncatedTo(ChronoUnit.SECONDS).toString();
        lookAgain.accept(namespace.name(), Duration.between(facts.now(), due).plusMillis(1));
        note(namespace, time, expired);
        return time;
    }

    private void cancel(Namespace namespace) {
        countdowns.stop(namespace.name());
        note(namespace, null, false);
    }

    private void note(Namespace namespace, @Nullable String time, boolean expired) {
        Map<Key, String> keys = new HashMap<>(namespace.keys());
        keys.compute(Keys.DELETE_AFTER, (key, old) -> time);
        keys.compute(ChildNamespace.EXPIRED, (key, old) -> expired ? "true" : null);
        Namespace noted = namespace.withKeys(keys);
        if (!noted.equals(namespace)) {
            cluster.patch(
                    Resource.NAMESPACES, "", namespace.name(), noted.mergePatch(namespace.keysDifferingFrom(noted)));
        }
    }

    private void report(Namespace namespace, boolean isFinal, String fate) {
        InvolvedObject subject = InvolvedObject.of(namespace);
        reported.put(namespace.name(), new Reported(subject, isFinal));
        events.problems(
                subject,
                List.of(Problem.of(Reason.CHILD_NAMESPACE_GONE, "its ChildNamespace is gone, and it " + fate)));
    }

    private void forgetReport(String name) {
        Optional.ofNullable(reported.remove(name)).ifPresent(last -> events.problems(last.subject, List.of()));
    }

    /** Empty if the namespace is gone or going. */
    private Optional<Plan> planLive(CachedNamespace known, Facts facts) {
        return sync.live()
                .replan(resolver.plan(known, facts, TakeBack.NOTHING)
                        .orElseThrow(() -> ApiException.stale("cannot read this large namespace in time")));
    }

    /** The predicate judges the ChildNamespace as a live read finds it. */
    private Optional<String> obstacle(String parent, Plan live, Predicate<Optional<ChildNamespace>> stillMeant) {
        String name = live.after().name();
        if (!cluster.access().may("delete", Resource.NAMESPACES, name)) {
            return Optional.of("nsmith may not delete namespaces"
                    + ObjectProblems.setting("allowDeleteChildren", "--allow-delete-children"));
        }
        if (Syntax.isNamespaceName(parent) && !stillMeant.test(ChildNamespace.read(cluster, parent, name))) {
            throw ApiException.stale("its ChildNamespace changed meanwhile");
        }
        // The CRD is read after the object: if its deletion is what removed that, it shows by then.
        Optional<String> definition = cluster.discovery().definitionUid(ChildNamespace.RESOURCE);
        return ChildDeletion.obstacle(
                parent, live, definition, !Hierarchy.isLeaf(name, live.facts()) || hasChildren(name));
    }

    private boolean hasChildren(String name) {
        String selector = Keys.PARENT.name() + "=" + name;
        return cluster.list(
                        Resource.NAMESPACES,
                        "",
                        selector,
                        each -> Namespace.from(each).terminating())
                .contains(false);
    }

    /** Deletes the version that was judged. {@code uncancelled} is asked last of all, just before the request. */
    private void delete(Namespace judged, BooleanSupplier uncancelled) {
        ObjectNode version = Resource.NAMESPACES.kind().newObject("", judged.name());
        version.withObjectProperty("metadata")
                .put("uid", judged.uid())
                .put("resourceVersion", judged.resourceVersion());
        cluster.gated(() -> {
                    if (!uncancelled.getAsBoolean()) {
                        throw ApiException.stale("its ChildNamespace changed meanwhile");
                    }
                })
                .delete(Resource.NAMESPACES, version);
        LOG.info("namespace {}: deleted, since its ChildNamespace expired or went", judged.name());
    }
}
