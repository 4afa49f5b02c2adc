package dev.nsmith.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.caches.Caches;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.controller.WorkQueue;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Resource;
import dev.nsmith.plan.Facts;
import dev.nsmith.provision.Observer;
import dev.nsmith.rules.Rule;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.source.ClusterRules;
import dev.nsmith.source.StoredRule;
import dev.nsmith.util.Json;
import dev.nsmith.util.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Keeps each NamespaceRule's status true. It waits for that rule's work to end, so that half-done counts cause no write. */
final class StatusWriter implements Subscription {
    private static final String ALL_RULES = "all";
    private static final Duration BATCH = Duration.ofMillis(300);

    private final Cluster cluster;
    private final ClusterRules rules;
    private final Caches caches;
    private final ProblemTracker tracker;
    private final Observer observer;
    private final Function<RuleSet, Predicate<Owner>> finished;
    private final WorkQueue<String> queue;
    private final Subscription listening;

    StatusWriter(
            Cluster cluster,
            Metrics metrics,
            ClusterRules rules,
            Caches caches,
            ProblemTracker tracker,
            Observer observer,
            Function<RuleSet, Predicate<Owner>> finished) {
        this.cluster = cluster;
        this.rules = rules;
        this.caches = caches;
        this.tracker = tracker;
        this.observer = observer;
        this.finished = finished;
        this.queue = new WorkQueue<>("rule-status", 1, metrics, key -> write());
        this.listening = rules.watch().onAnyChange(this::request);
    }

    void request() {
        queue.addAfter(ALL_RULES, BATCH);
    }

    @Override
    public void close() {
        listening.close();
        queue.close();
    }

    private WorkQueue.Result write() {
        List<StoredRule> stored = List.copyOf(rules.watch().store().all());
        Facts facts = caches.facts(rules.current());
        if (!rules.isSynced() || !caches.isSynced()) {
            return WorkQueue.Result.DONE;
        }
        Map<String, RuleStatus> statuses = statuses(facts, finished.apply(facts.rules()));
        for (StoredRule rule : stored) {
            RuleStatus status = statuses.get(rule.name());
            JsonNode json =
                    status == null ? rule.status() : status.toJson(rule.generation(), rule.status(), Instant.now());
            if (status == null) {
                request();
            } else if (!Json.canonical(json).equals(Json.canonical(rule.status()))) {
                cluster.patchStatus(
                        Resource.RULES, "", rule.name(), Json.object().set("status", json));
            }
        }
        return WorkQueue.Result.DONE;
    }

    private Map<String, RuleStatus> statuses(Facts facts, Predicate<Owner> isFinished) {
        Map<String, RuleStatus> statuses = new HashMap<>();
        facts.rules().invalid().forEach((name, why) -> statuses.put(name, RuleStatus.invalid(why)));
        List<Rule> due = facts.rules().rules().stream()
                .filter(rule -> isFinished.test(facts.owner(rule)))
                .toList();
        Map<String, Integer> matched = new HashMap<>();
        Map<String, SortedMap<String, List<Problem>>> problems = new HashMap<>();
        for (ProblemTracker.Entry entry : due.isEmpty() ? List.<ProblemTracker.Entry>of() : tracker.all()) {
            entry.rules().forEach(rule -> matched.merge(rule, 1, Integer::sum));
            for (Problem problem : entry.problems()) {
                if (problem.rule() != null) {
                    problems.computeIfAbsent(problem.rule(), unused -> new TreeMap<>())
                            .computeIfAbsent(entry.namespace().name(), unused -> new ArrayList<>())
                            .add(problem);
                }
            }
        }
        for (Rule rule : due) {
            SortedMap<String, List<Problem>> local = problems.getOrDefault(rule.name(), Collections.emptySortedMap());
            observer.obstaclesTo(rule, facts.owner(rule))
                    .ifPresent(general -> statuses.put(
                            rule.name(), RuleStatus.of(matched.getOrDefault(rule.name(), 0), general, local)));
        }
        return statuses;
    }
}
