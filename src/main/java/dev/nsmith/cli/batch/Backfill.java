package dev.nsmith.cli.batch;

import dev.nsmith.cli.report.Report;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.plugin.Sweep;
import dev.nsmith.engine.source.ClusterRules;
import dev.nsmith.engine.source.RuleLister;
import dev.nsmith.engine.sync.LivePlanner;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.engine.sync.SyncResult;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Batch;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Threads;
import dev.nsmith.kube.model.UserError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Drives the {@link Sync} once over every namespace of a cluster. */
public final class Backfill {
    private final ClusterSnapshot snapshot;
    private final int threads;
    private final Cluster paced;
    private final AtomicLong nextWrite = new AtomicLong(System.nanoTime());
    private final Set<String> tried = ConcurrentHashMap.newKeySet();

    /** With 0 for {@code qps}, writes are left to the server's flow control. */
    public Backfill(ClusterSnapshot snapshot, int threads, double qps) {
        this.snapshot = snapshot;
        this.threads = threads;
        long interval = qps == 0 ? 0 : (long) (1e9 / qps);
        this.paced = snapshot.cluster.gated(() -> {
            long turn = nextWrite.updateAndGet(next -> Math.max(next, System.nanoTime()) + interval) - interval;
            Threads.sleep(Duration.ofNanos(turn - System.nanoTime()));
        });
    }

    /** Makes the changes that {@link Snapshot#plan} lists, and calls {@code progress} once for each namespace. */
    public Report run(boolean prune, Runnable progress) throws InterruptedException {
        Facts facts = snapshot.facts;
        RuleLister lister = snapshot.lister;
        if (prune && lister != null && !ClusterRules.isInstalled(paced)) {
            throw new UserError(
                    "--prune: the NamespaceRule CRD is being deleted, so a missing rule may not be meant to go");
        }
        // Watching has each patch sent back and parsed once more. Only trees and sweeps depend on other namespaces.
        if (snapshot.sweeps().isEmpty()
                && snapshot.namespaces.stream()
                        .allMatch(each -> each instanceof Namespace whole && !whole.showsMembership())
                && !facts.rules().givesParents()) {
            snapshot.caches.namespaceWatch().close();
        }
        snapshot.observer.prepare(facts.rules());
        TakeBack edits = snapshot.leader.isAtWork() ? TakeBack.EDITS.besideALeader() : snapshot.pausing(TakeBack.EDITS);
        boolean joins = facts.rules().givesParents() && paced.access().may("update", RuleParser.RESOURCE, "");
        TreeWalk walk =
                new TreeWalk(facts, snapshot.caches, prune ? TakeBack.EVERYTHING : edits, joins, snapshot.namespaces);
        LivePlanner live = new LivePlanner(
                paced,
                () -> lister == null ? facts.rules() : lister.list().orElse(RuleSet.EMPTY),
                snapshot.caches,
                false);
        try (EventRecorder events = new EventRecorder(paced, snapshot.metrics, Settings.NAME)) {
            Sync sync = new Sync(
                    paced,
                    snapshot.metrics,
                    snapshot.observer,
                    snapshot.memories,
                    events,
                    live,
                    Sync.Gate.OPEN,
                    Duration.ZERO);
            walk.run(threads, snapshot.metrics, plan -> {
                if (tried.add(plan.after().name())) {
                    progress.run();
                    apply(plan, sync, walk);
                } else {
                    live.replan(plan).ifPresent(again -> applyUnlessMoved(plan, again, sync, walk));
                }
            });
            events.flush();
        }
        List<Problem> problems = new ArrayList<>();
        for (Sweep.Reader reader : snapshot.sweeps()) {
            problems.addAll(sweep(reader, walk));
        }
        return walk.report(problems);
    }

    /** Its old and new relatives have had their turn, or are unknown to this pass. */
    private void applyUnlessMoved(Plan first, Plan again, Sync sync, TreeWalk walk) {
        if (Objects.equals(first.after().declaredParent(), again.after().declaredParent())) {
            apply(again, sync, walk);
        } else {
            walk.fail(again.after().name(), "it was moved during the pass; run again");
        }
    }

    private void apply(Plan plan, Sync sync, TreeWalk walk) {
        String name = plan.after().name();
        snapshot.observer.await(plan).ifPresent(why -> walk.fail(name, why));
        SyncResult result = sync.run(plan, EnumSet.allOf(Sync.Stage.class));
        snapshot.memories.forget(name);
        snapshot.observer.planned.add(plan, result.writes);
        try {
            if (result.refusal().isPresent()) {
                throw result.refusal().get();
            }
            result.undone.forEach(change -> walk.fail(
                    name, "a webhook put back " + change.key() + "; see whether a rule in the cluster sets it"));
            for (Problem problem : plan.problems()) {
                if (problem.reason() == Reason.UNREADABLE) {
                    throw new ApiException(503, problem.describe());
                }
            }
            if (result.passingFault().isPresent()) {
                throw result.passingFault().get();
            }
            result.problems.stream()
                    .filter(problem -> problem.reason().isFailure())
                    .forEach(problem -> walk.fail(name, problem.describe()));
        } finally {
            result.problems.removeIf(
                    problem -> problem.reason().isFailure() || problem.reason() == Reason.PATCH_REFUSED);
            walk.add(plan, result);
        }
    }

    private List<Problem> sweep(Sweep.Reader reader, TreeWalk walk) throws InterruptedException {
        try (Sweep pass =
                reader.read(paced, snapshot.metrics, snapshot.caches.namespaceWatch(), snapshot.facts.settings())) {
            Map<ObjectChange, String> failed = Batch.run(pass.changes(), threads, snapshot.metrics, pass::apply);
            pass.changes().stream()
                    .filter(change -> !failed.containsKey(change))
                    .forEach(walk::add);
            failed.forEach((change, why) -> walk.fail(change.namespace(), why));
            pass.finish();
            return pass.problems();
        }
    }
}
