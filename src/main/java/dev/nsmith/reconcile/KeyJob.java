package dev.nsmith.reconcile;

import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.controller.Contention;
import dev.nsmith.controller.WorkQueue;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.model.Resource;
import dev.nsmith.plan.Change;
import dev.nsmith.plan.Plan;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a namespace's labels and annotations as planned, and then hands it to the {@link ObjectJob}. */
final class KeyJob {
    private static final Logger LOG = LoggerFactory.getLogger(KeyJob.class);
    private static final int THREADS = 8;

    private final Cluster cluster;
    private final CachedPlans plans;
    private final Findings findings;
    private final ObjectJob objects;
    private final Contention contention;
    final WorkQueue<String> queue;

    KeyJob(Cluster cluster, Metrics metrics, CachedPlans plans, Findings findings, ObjectJob objects) {
        this.cluster = cluster;
        this.plans = plans;
        this.findings = findings;
        this.objects = objects;
        this.contention = new Contention(Clock.systemUTC(), metrics);
        this.queue = new WorkQueue<>("namespaces", THREADS, metrics, this::run);
    }

    private WorkQueue.Result run(String name) {
        if (plans.isGone(name)) {
            findings.gone(name);
            objects.forget(name);
        }
        Plan plan = plans.of(name).map(objects::withoutEmptiedKinds).orElse(null);
        if (plan == null) {
            return WorkQueue.Result.DONE;
        }
        List<Problem> problems = new ArrayList<>(plan.problems());
        try {
            return plan.changes().isEmpty() ? WorkQueue.Result.DONE : patchUnlessContested(plan, problems);
        } finally {
            findings.planned(plan.after(), plan.trace().applied(), problems);
            objects.follow(plan);
        }
    }

    private WorkQueue.Result patchUnlessContested(Plan plan, List<Problem> problems) {
        String name = plan.after().name();
        List<Change> keys = Change.ofKeys(plan.changes());
        List<Change> changes = keys.isEmpty() ? plan.changes() : keys;
        Owner owner = changes.get(0).reason().owner();
        // Not the old values: the other side may write a new one each time.
        List<String> goal =
                changes.stream().map(change -> change.key() + "=" + change.to()).toList();

        Optional<Duration> pause = contention.pauseBefore(name, goal);
        if (pause.isPresent()) {
            problems.add(Contention.problem(owner, changes.get(0).key().toString()));
            if (!pause.get().isZero()) {
                queue.addAfter(name, pause.get());
                return WorkQueue.Result.DONE;
            }
        }
        try {
            Namespace stored = Namespace.from(cluster.patch(Resource.NAMESPACES, "", name, plan.mergePatch()));
            contention.made(name, goal);
            LOG.info("namespace {}: {}", name, Change.summary(plan.changes()));
            // Another webhook that undoes the patch inside the request leaves no event to come back on.
            return stored.resourceVersion().equals(plan.after().resourceVersion())
                    ? WorkQueue.Result.RETRY
                    : WorkQueue.Result.DONE;
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return WorkQueue.Result.DONE;
            }
            if (!e.isTransient()) {
                problems.add(owner.problem(Reason.PATCH_REFUSED, "cannot update the namespace: " + e.getMessage()));
            }
            throw e;
        }
    }
}
