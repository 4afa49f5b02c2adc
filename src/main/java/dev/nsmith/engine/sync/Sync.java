package dev.nsmith.engine.sync;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.Guess;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectSource;
import dev.nsmith.core.objects.ObjectSources;
import dev.nsmith.core.objects.Pruning;
import dev.nsmith.core.objects.Readiness;
import dev.nsmith.core.objects.Release;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one namespace from plan to applied. {@code serve} and {@code backfill} differ only in what drives it.
 *
 * @param releaseMargin see {@link Release}
 */
public record Sync(
        Cluster cluster,
        Metrics metrics,
        Observer observer,
        Memories memories,
        EventRecorder events,
        LivePlanner live,
        Gate gate,
        Duration releaseMargin) {
    /** The leader runs each from a queue of its own. Only the second reads or writes objects. */
    public enum Stage {
        KEYS,
        OBJECTS
    }

    /** Stands between a sync and each of its writes. */
    public interface Gate {
        Gate OPEN = (result, owner, target, goal, write) -> {
            write.run();
            return true;
        };

        /** Runs the write and throws as that does, or puts it off, says why in the result, and returns false. */
        boolean pass(SyncResult result, Owner owner, String target, Object goal, Runnable write);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Sync.class);
    private static final Shape PATCHED =
            Shape.of("name", "uid", "resourceVersion", "labels", "annotations").under("metadata");

    /**
     * The time is the plan's. Keys come first, so that the record lists a kind before its first object is made, and until
     * its last is pruned.
     */
    public SyncResult run(Plan plan, Set<Stage> stages) {
        SyncResult result = new SyncResult(plan);
        Memory memory = memories.of(plan.after().name());
        if (!stages.contains(Stage.KEYS)) {
            objects(plan, memory, result);
            return result;
        }
        keys(plan, memory, result);
        if (stages.contains(Stage.OBJECTS) && result.refusal().isEmpty() && !result.withObjects.isEmpty()) {
            Set<OwnedKind> emptied = objects(plan, memory, result);
            patch(plan.carriedOut(result.stored).forgetting(emptied), result);
        }
        return result;
    }

    /** Applies the labels, annotations and record, less the kinds that the caches show to be empty. */
    private void keys(Plan plan, Memory memory, SyncResult result) {
        String name = plan.after().name();
        Instant now = plan.facts().now();
        Set<Dependency> read = new HashSet<>();
        memory.formsKnown = observer.forms.size();
        Diff cached = observer.cachedDiff(plan, Guess.NOTHING, dependency -> {
            read.add(dependency);
            memories.depend(name, dependency);
        });
        memories.dependOnlyOn(name, read);
        memory.want(cached.desired().objects());
        memory.prune(cached, memories.rulesChangedAt);
        cached.actions().forEach(action -> result.withObjects.add(action.owner()));
        result.losingObjects.addAll(cached.unwanted().values());
        if (cached.actions().isEmpty()) {
            memory.forgetFormer(cached.observed().formerMarks().keySet());
        }

        Readiness readiness = Readiness.of(cached);
        Release release = memory.release.next(readiness.releases(), now, releaseMargin);
        memory.release = release;
        Optional.ofNullable(release.due()).filter(now::isBefore).ifPresent(result::lookAgainAt);
        readiness.quietUntil().ifPresent(result::lookAgainAt);
        plan.restoredUntil().ifPresent(result::lookAgainAt);
        result.problems.addAll(plan.problems());
        result.problems.addAll(readiness.problems());
        result.problems.addAll(Pruning.ofLingering(cached));
        plan.changesAt().forEach(result::lookAgainAt);
        Plan next = (release.isDue(now) ? readiness.plan() : plan).forgetting(cached.emptiedKinds(List.of()));
        if (!next.changes().isEmpty() && next.after().bounded() instanceof Namespace small) {
            // A smaller record alone may allow more, so its event must be looked at.
            memory.expected = new Memory.Expected(
                    small,
                    next.problems().isEmpty()
                            && next.managed().kinds().equals(plan.managed().kinds()));
        }
        patch(next, result);
        memory.unrecorded =
                result.has(Reason.PATCH_REFUSED) && next.changeTo(Keys.RECORD).isPresent();
    }

    /** One write that fails holds up no other. Returns the record's kinds that are empty now. */
    private Set<OwnedKind> objects(Plan plan, Memory memory, SyncResult result) {
        // A person's command prints the fields that change, so it reads them.
        Guess guess = plan.facts().writer() == Facts.Writer.NSMITH
                ? memory.guess(memories.rulesChangedAt, plan.facts().now())
                : Guess.NOTHING;
        Diff diff = observer.diff(plan, guess, result::failed, result::unread);
        result.note(diff);
        diff.madeByOthers().forEach(observer::watchNamesakesOf);
        Pruning pruning = memory.prune(diff, memories.rulesChangedAt);
        Map<DesiredObject.Id, Instant> waiting = pruning.waiting(plan.facts().now());
        waiting.values().forEach(result::lookAgainAt);
        result.problems.addAll(pruning.problems(diff));

        Consumer<ObjectAction.Write> confirm = live.objectCheck(plan, now -> observer.again(diff, now))
                .andThen(write -> {
                    if (write.takesBack() && DesiredObject.hasOrigin(write.live())) {
                        observer.confirmSources(plan, write.id(), DesiredObject.originOf(write.live()));
                    }
                });
        Set<DesiredObject.Id> failed = new HashSet<>();
        // A write that hangs is added from another thread.
        Map<ObjectAction.Write, ObjectChange> done = Collections.synchronizedMap(new IdentityHashMap<>());
        Set<Kind> lacking = new HashSet<>();

        List<ObjectAction.Write> grantsFirst = new ArrayList<>(diff.all(ObjectAction.Write.class));
        grantsFirst.sort(Comparator.comparing(write -> !write.withdrawsGrant()));
        for (ObjectAction.Write planned : grantsFirst) {
            // Nothing else is pruned until its successor stands.
            if (planned.takesBack() && (lacking.contains(planned.id().kind()) || waiting.containsKey(planned.id()))) {
                continue;
            }
            // Without the record, a grant could outlive its rule unseen.
            if (memory.unrecorded && planned.addsGrant()) {
                continue;
            }
            // An object that this one requires was refused, or someone else has just taken its name.
            boolean blocked =
                    !planned.takesBack() && diff.requiredBy(planned.id()).anyMatch(failed::contains);
            if (blocked && !planned.leavesOutdatedRights()) {
                continue;
            }
            ObjectAction.Write write = blocked ? planned.deletion() : planned;
            Runnable apply = () -> {
                ObjectChange change = send(write, () -> confirm.accept(planned));
                done.put(write, change);
                announce(write, change, diff, done.keySet());
            };
            boolean written = attempt(write, diff.observed().isGuess(write), apply, result);
            if (written) {
                result.objects.add(requireNonNull(done.get(write)));
                result.writes.add(write);
            } else if (!write.takesBack()) {
                lacking.add(write.id().kind());
                failed.add(write.id());
            }
        }
        // No watch tells that an object has turned out to be intact, and only a look at the keys releases Pods.
        result.mayRelease = plan.after().has(Keys.READY, "false") && memory.formsKnown != observer.forms.size();
        memory.provisioned(failed.isEmpty() && result.problems.isEmpty());
        memory.forgetFormer(diff.goneForGood());
        return diff.emptiedKinds(List.copyOf(done.keySet()));
    }

    private ObjectChange send(ObjectAction.Write write, Runnable confirm) {
        try {
            return Applier.apply(write, cluster, confirm, observer.forms);
        } catch (ApiException e) {
            if (!e.isStale()) {
                metrics.failed("objects");
            }
            throw e;
        }
    }

    private boolean attempt(ObjectAction.Write write, boolean guessed, Runnable apply, SyncResult result) {
        try {
            return gate.pass(result, write.owner(), write.id().toString(), write.goal(), apply);
        } catch (ApiException e) {
            result.failed(write, guessed && !e.isTransient() ? ApiException.stale(e.getMessage()) : e);
            return false;
        }
    }

    private void announce(ObjectAction.Write write, ObjectChange change, Diff diff, Set<ObjectAction.Write> done) {
        EventRecorder.InvolvedObject namespace =
                EventRecorder.InvolvedObject.of(diff.plan().after());
        LOG.info("namespace {}: {}", namespace.name(), change.summary());
        if (write.repairs(diff.observed()) && !change.fields().isEmpty()) {
            String fields =
                    change.fields().stream().map(ObjectChange.FieldChange::name).collect(Collectors.joining(", "));
            events.happened(namespace, "Repaired", "repaired " + write.id() + " (" + change.source() + "): " + fields);
        }
        BooleanSupplier completes = () -> diff.actions().stream()
                .filter(action -> action.owner().equals(write.owner()))
                .allMatch(action -> action instanceof ObjectAction.Report report
                        ? !report.problem().reason().isFailure()
                        : action instanceof ObjectAction.Write other && done.contains(other));
        for (ObjectSource feature : ObjectSources.features(diff.plan().facts().settings())) {
            feature.announce(write, completes, (reason, message) -> events.happened(namespace, reason, message));
        }
    }

    private void patch(Plan plan, SyncResult result) {
        if (plan.changes().isEmpty()) {
            return;
        }
        List<Change> keys = Change.ofKeys(plan.changes());
        List<Change> changes = keys.isEmpty() ? plan.changes() : keys;
        // Not the old values: the other side may write a new one each time.
        List<String> goal =
                changes.stream().map(change -> change.key() + "=" + change.to()).toList();
        AtomicReference<Namespace> stored = new AtomicReference<>(plan.after());
        Owner owner = changes.get(0).reason().owner();
        try {
            boolean sent =
                    gate.pass(result, owner, changes.get(0).key().toString(), goal, () -> stored.set(send(plan)));
            if (sent) {
                result.patched(plan, requireNonNull(stored.get()));
            }
        } catch (ApiException e) {
            result.refused(owner, e);
        }
    }

    private Namespace send(Plan plan) {
        String name = plan.after().name();
        Namespace stored = Namespace.from(cluster.reading(PATCHED)
                .gated(() -> live.checkKeys(plan))
                .patch(Resource.NAMESPACES, "", name, plan.mergePatch()));
        if (LOG.isInfoEnabled()) {
            LOG.info("namespace {}: {}", name, Change.summary(plan.changes()));
        }
        // The webhook keeps the stored record for a request that has none. It drops it for one with an empty record.
        if (plan.after().get(Keys.RECORD) == null
                && stored.get(Keys.RECORD) != null
                && plan.changeTo(Keys.RECORD).isPresent()) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", stored.resourceVersion())
                    .putObject("annotations")
                    .put(Keys.RECORD.name(), StoredRecord.emptyText(name));
            return Namespace.from(cluster.patch(Resource.NAMESPACES, "", name, patch));
        }
        return stored;
    }
}
