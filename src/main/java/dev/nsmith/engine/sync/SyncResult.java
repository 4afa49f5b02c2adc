package dev.nsmith.engine.sync;

import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.objects.ObjectSources;
import dev.nsmith.core.objects.Pruning;
import dev.nsmith.core.objects.Readiness;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.model.CacheStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one {@link Sync} of a namespace did, or would do, and what stood in its way. */
public final class SyncResult {
    public final List<Change> changes = new ArrayList<>();
    public final List<ObjectChange> objects = new ArrayList<>();
    public final List<ObjectAction.Write> writes = new ArrayList<>();
    public final List<Problem> problems = new ArrayList<>();

    /** The changes that a webhook reversed inside our own request. */
    public final List<Change> undone = new ArrayList<>();

    /** Whose work is neither done nor known to have failed. */
    public final Set<Owner> pending = new HashSet<>();

    /** Whose objects need the second stage. */
    public final Set<Owner> withObjects = new HashSet<>();

    /** Who has objects here that are no longer wanted. */
    public final Set<Owner> losingObjects = new HashSet<>();

    public Namespace stored;

    /** Whether some objects were left for the next sync, unread. */
    public boolean hasUnread;

    /** Whether its held Pods may have nothing left to wait for. */
    public boolean mayRelease;

    private final Plan plan;
    private Instant lookAgain = Instant.MAX;
    private @Nullable ApiException refusal;
    private @Nullable ApiException passingFault;

    public SyncResult(Plan plan) {
        this.plan = plan;
        this.stored = plan.after();
    }

    /** The fault that makes another try worth while, if there was one. */
    public Optional<ApiException> passingFault() {
        return Optional.ofNullable(passingFault);
    }

    /** Why the namespace itself could not be patched. */
    public Optional<ApiException> refusal() {
        return Optional.ofNullable(refusal);
    }

    /** When time alone will have changed something. */
    public Optional<Instant> lookAgain() {
        return Optional.of(lookAgain).filter(Instant.MAX::isAfter);
    }

    public boolean has(Reason reason) {
        return problems.stream().anyMatch(problem -> problem.reason() == reason);
    }

    public void lookAgainAt(Instant time) {
        lookAgain = time.isBefore(lookAgain) ? time : lookAgain;
    }

    void refused(Owner owner, ApiException error) {
        refusal = error;
        // A webhook that is down, or does not answer in time, shows as 500.
        if (error.isTransient() && error.code() != 500) {
            pending.add(owner);
        } else {
            problems.add(owner.problem(Reason.PATCH_REFUSED, "cannot update the namespace: " + error.getMessage()));
        }
    }

    /** Lists what a sync would do on this diff. */
    public SyncResult preview(Diff diff, Function<ObjectAction.Write, ObjectChange> changeOf) {
        writes.addAll(diff.all(ObjectAction.Write.class));
        Readiness readiness = Readiness.of(diff);
        problems.addAll(readiness.problems());
        problems.addAll(Pruning.ofLingering(diff));
        changes.addAll(readiness.plan().forgetting(diff.emptiedKinds(writes)).changes());
        writes.forEach(write -> objects.add(changeOf.apply(write)));
        note(diff);
        return this;
    }

    public void failed(ObjectAction.Request request, ApiException error) {
        passingFault = error.isTransient() ? error : passingFault;
        if (error.isStale()) {
            pending.add(request.owner());
        } else {
            Problem problem = ObjectProblems.refused(request, error.code(), error.getMessage());
            boolean ofAValue = plan.templatesOf(request.owner(), request.id())
                    .anyMatch(template -> ManifestCheck.blamesAPlaceholder(error, template));
            problems.add(
                    ofAValue
                            ? new Problem(Reason.INVALID_VALUE, problem.rule(), problem.message())
                            : ObjectSources.reword(plan, request.owner(), problem));
        }
    }

    /** For a read that was neither answered nor refused. */
    void unread(ObjectAction.Read read) {
        if (!hasUnread) {
            problems.add(ObjectProblems.unread(read));
        }
        hasUnread = true;
    }

    void note(Diff diff) {
        diff.all(ObjectAction.Report.class)
                .forEach(report -> problems.add(ObjectSources.reword(plan, report.owner(), report.problem())));
        diff.all(ObjectAction.Wait.class).stream()
                .filter(hold -> hold.cache() == CacheStatus.STARTING)
                .forEach(hold -> pending.add(hold.owner()));
    }

    void patched(Plan plan, Namespace now) {
        stored = now;
        for (Change change : plan.changes()) {
            boolean stands = change.isRecord() || Objects.equals(now.get(change.key()), change.to());
            (stands ? changes : undone).add(change);
        }
    }
}
