package dev.nsmith.reconcile;

import dev.nsmith.controller.Contention;
import dev.nsmith.controller.WorkQueue;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Problem;
import dev.nsmith.plan.Plan;
import dev.nsmith.provision.Provisioner;
import dev.nsmith.provision.Step;
import dev.nsmith.provision.Survey;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Keeps a namespace's objects as wanted. It has its own queue, so that a slow webhook on some kind never delays a label. */
final class ObjectJob {
    private static final int THREADS = 4;
    /** No watch tells when a foreign object goes or a role is granted, so those namespaces are polled. */
    private static final Duration RECHECK = Duration.ofSeconds(10);
    /** Keeps that polling under ten namespaces a second, however many wait. */
    private static final Duration RECHECK_SHARE = Duration.ofMillis(100);

    private final CachedPlans plans;
    private final Findings findings;
    private final Provisioner provisioner;
    private final Contention contention;
    final WorkQueue<String> queue;

    ObjectJob(CachedPlans plans, Findings findings, Provisioner provisioner, Metrics metrics) {
        this.plans = plans;
        this.findings = findings;
        this.provisioner = provisioner;
        this.contention = new Contention(Clock.systemUTC(), metrics);
        this.queue = new WorkQueue<>("objects", THREADS, metrics, this::run);
    }

    Plan withoutEmptiedKinds(Plan plan) {
        return plan.forgetting(provisioner.emptiedKinds(plan));
    }

    void follow(Plan plan) {
        if (provisioner.concerns(plan)) {
            queue.add(plan.after().name());
        } else {
            forget(plan.after().name());
        }
    }

    void forget(String name) {
        findings.provisioned(name, List.of());
        provisioner.settled(name);
    }

    private WorkQueue.Result run(String name) {
        Plan plan = plans.of(name).orElse(null);
        if (plan == null) {
            return WorkQueue.Result.DONE;
        }
        Survey survey = provisioner.survey(plan);
        plans.keptFor(survey.keptFor());
        List<Problem> problems = new ArrayList<>(survey.problems());
        List<Step> steps = due(name, survey.steps(), problems);

        Provisioner.Result result = provisioner.perform(plan.after(), steps);
        steps.stream()
                .filter(step -> result.done().contains(step.change()))
                .forEach(step -> contention.made(step.change().toString(), step.fingerprint()));
        problems.addAll(result.refusals());
        findings.provisioned(name, problems);

        if (!problems.isEmpty()) {
            Duration share = RECHECK_SHARE.multipliedBy(findings.namespacesWithObjectProblems());
            queue.addAfter(name, Collections.max(List.of(RECHECK, share)));
        } else if (survey.steps().isEmpty() && provisioner.isPrepared()) {
            provisioner.settled(name);
        }
        return result.retry() == null ? WorkQueue.Result.DONE : WorkQueue.Result.RETRY;
    }

    /** Reports the steps that something keeps undoing, and puts those off. */
    private List<Step> due(String name, List<Step> steps, List<Problem> problems) {
        List<Step> due = new ArrayList<>();
        for (Step step : steps) {
            ObjectChange change = step.change();
            Optional<Duration> pause = contention.pauseBefore(change.toString(), step.fingerprint());
            if (pause.isPresent()) {
                problems.add(Contention.problem(step.owner(), change.kind().name() + " " + change.name()));
            }
            pause.filter(wait -> !wait.isZero())
                    .ifPresentOrElse(wait -> queue.addAfter(name, wait), () -> due.add(step));
        }
        return due;
    }
}
