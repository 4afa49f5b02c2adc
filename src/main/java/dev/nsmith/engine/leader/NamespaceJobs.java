package dev.nsmith.engine.leader;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.sync.AuditResult;
import dev.nsmith.engine.sync.Findings;
import dev.nsmith.engine.sync.Memory;
import dev.nsmith.engine.sync.Progress;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.engine.sync.SyncResult;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** One turn of a namespace in either of the leader's queues: it plans, runs a stage of the sync, and notes what came of it. */
final class NamespaceJobs {
    /** No watch tells when a foreign object goes or a role is granted, so those namespaces are polled. */
    private static final Duration RECHECK = Duration.ofSeconds(10);

    /** Keeps that polling under ten namespaces a second, however many wait. */
    private static final Duration RECHECK_SHARE = Duration.ofMillis(100);

    private static final Duration NEXT_TURN = Duration.ofMillis(100);

    private final Sync sync;
    private final Caches caches;
    private final RuleSource rules;
    private final DeletedRules deletedRules;
    private final Departures departures;
    private final ProblemTracker tracker;
    private final WorkQueue<String> keys;
    private final WorkQueue<String> objects;
    private final Semaphore largeTurn = new Semaphore(1);

    NamespaceJobs(
            Sync sync,
            Caches caches,
            RuleSource rules,
            DeletedRules deletedRules,
            Departures departures,
            ProblemTracker tracker,
            WorkQueue<String> keys,
            WorkQueue<String> objects) {
        this.keys = keys;
        this.sync = sync;
        this.caches = caches;
        this.rules = rules;
        this.deletedRules = deletedRules;
        this.departures = departures;
        this.tracker = tracker;
        this.objects = objects;
    }

    /** A plan takes several times a namespace's size, so large ones go one at a time, and hold no worker while they wait. */
    WorkQueue.Result run(String name, Sync.Stage stage) {
        WorkQueue<String> queue = stage == Sync.Stage.KEYS ? keys : objects;
        boolean large = caches.get(name) instanceof CachedNamespace.Abridged;
        if (large && !largeTurn.tryAcquire()) {
            queue.addAfter(name, NEXT_TURN);
            return WorkQueue.Result.DONE;
        }
        try {
            return sync(name, stage, queue);
        } finally {
            if (large) {
                largeTurn.release();
            }
        }
    }

    private WorkQueue.Result sync(String name, Sync.Stage stage, WorkQueue<String> queue) {
        Memory memory = sync.memories().of(name);
        if (stage == Sync.Stage.KEYS) {
            NamespaceTriggers.lookingAt(memory);
        }
        long began = Progress.now();
        SyncResult result = null;
        try {
            CachedNamespace cached = caches.get(name);
            if (!caches.isSynced()) {
                // A cache that recovers queues everything again.
                return WorkQueue.Result.DONE;
            }
            if (cached == null || cached.terminating()) {
                if (stage == Sync.Stage.KEYS) {
                    tracker.update(memory, last -> null);
                    sync.memories().forget(name);
                }
                return WorkQueue.Result.DONE;
            }
            Namespace namespace = caches.whole(cached)
                    .orElseThrow(() -> new ApiException(503, "cannot read this large namespace in time"));
            Facts facts =
                    caches.withParentOf(namespace, caches.facts(rules.current()).writtenBy(Facts.Writer.NSMITH));
            Plan plan = departures.plan(memory, stage, PlanInput.stored(namespace), facts, deletedRules.takeBack());
            result = sync.run(plan, EnumSet.of(stage));
            boolean finished =
                    stage == Sync.Stage.KEYS ? afterKeys(plan, result, memory) : afterObjects(plan, result, memory);
            result.lookAgain()
                    .ifPresent(time -> queue.addAfter(
                            name, Duration.between(Instant.now(), time).plusMillis(1)));
            if (result.refusal().isPresent()) {
                throw result.refusal().get();
            }
            return finished ? WorkQueue.Result.DONE : WorkQueue.Result.RETRY;
        } finally {
            Set<Owner> pending = result == null ? Set.of() : result.pending;
            Set<Owner> withObjects = result == null ? Set.of() : result.withObjects;
            if (stage == Sync.Stage.KEYS) {
                memory.progress.planned(began, pending, withObjects);
            } else {
                memory.progress.provisioned(began, pending);
                // Only that queue forgets a namespace, and this turn may have remembered it anew.
                CachedNamespace now = caches.get(name);
                if (now == null || now.terminating()) {
                    keys.add(name);
                }
            }
            if (!withObjects.isEmpty()) {
                objects.add(name);
            } else {
                sync.memories().synced(name);
            }
        }
    }

    /** Returns false if it should be tried again although nothing was refused. */
    private boolean afterKeys(Plan plan, SyncResult result, Memory memory) {
        AuditResult.concerning(plan)
                .forEach(rule -> result.withObjects.add(plan.facts().owner(rule)));
        deletedRules.notice(
                Stream.concat(plan.input().record().managed().owners().stream(), result.losingObjects.stream()),
                plan.facts());
        if (!result.pending.isEmpty()) {
            result.pending.addAll(plan.trace().turns());
        }
        if (!result.changes.isEmpty() && result.has(Reason.CONFLICT)) {
            // If the fight is over, no event will come to say so.
            result.lookAgainAt(Instant.now().plusSeconds(1));
        }
        tracker.update(memory, last -> {
            Findings planned =
                    Findings.of(plan.after(), last).planned(plan.trace().applied(), result.problems);
            return result.withObjects.isEmpty() ? planned.provisioned(List.of(), List.of()) : planned;
        });
        // Another webhook that undoes the patch inside the request leaves no event to come back on.
        boolean sent = !result.changes.isEmpty() || !result.undone.isEmpty();
        return !(sent && result.stored.resourceVersion().equals(plan.after().resourceVersion()))
                && !result.has(Reason.UNREADABLE);
    }

    private boolean afterObjects(Plan plan, SyncResult result, Memory memory) {
        List<AuditResult> audits = audit(plan, result);
        tracker.update(
                memory,
                last -> last != null
                                && last.namespace().uid().equals(plan.after().uid())
                        ? last.provisioned(result.problems, audits)
                        : last);
        if (result.mayRelease) {
            keys.add(plan.after().name());
        }
        if (!result.problems.isEmpty()) {
            result.lookAgainAt(Instant.now()
                    .plus(Collections.max(
                            List.of(RECHECK, RECHECK_SHARE.multipliedBy(tracker.namespacesWithObjectProblems())))));
        }
        return result.passingFault().isEmpty() && !result.hasUnread;
    }

    private List<AuditResult> audit(Plan plan, SyncResult result) {
        List<Rule> audited = AuditResult.concerning(plan);
        if (audited.isEmpty()) {
            return List.of();
        }
        Diff diff = sync.observer().rehearsal(plan.facts(), caches).of(plan.after());
        diff.plan().changesAt().forEach(result::lookAgainAt);
        if (diff.awaitsAList()) {
            audited.forEach(rule -> result.pending.add(plan.facts().owner(rule)));
        }
        return audited.stream().map(rule -> AuditResult.of(rule, diff)).toList();
    }
}
