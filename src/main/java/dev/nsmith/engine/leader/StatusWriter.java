package dev.nsmith.engine.leader;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.source.ClusterRules;
import dev.nsmith.engine.source.StoredRule;
import dev.nsmith.engine.sync.ManifestCheck;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Keeps each rule's status and metrics true. It waits for that rule's work to end, so that half-done counts cause no write. */
final class StatusWriter implements Subscription {
    private record Verdict(Rule rule, List<Problem> refusals, Instant expiry) {}

    private static final String ALL_RULES = "all";
    private static final Duration BATCH = Duration.ofMillis(300);
    private static final Duration WHILE_TROUBLED = Duration.ofSeconds(3);
    private static final Duration REFUSAL_LIFE = Duration.ofSeconds(10);
    private static final Duration DOUBT_LIFE = Duration.ofMinutes(1);
    private static final Duration TIME_TO_TRY = Duration.ofSeconds(2);

    private final Sync sync;
    private final RuleSource rules;
    private final Caches caches;
    private final Departures departures;
    private final Function<RuleSet, Predicate<Owner>> finished;
    private final WorkQueue<String> queue;
    private final Subscription listening;
    private final Map<String, RuleStatus> latest = new HashMap<>();
    private volatile Subscription published = () -> {};

    /** What the server says of each rule's manifests. One with a typo may have got in while no replica was there to ask. */
    private final Map<String, Verdict> verdicts = new HashMap<>();

    StatusWriter(
            Sync sync,
            RuleSource rules,
            Caches caches,
            Departures departures,
            Function<RuleSet, Predicate<Owner>> finished) {
        this.sync = sync;
        this.rules = rules;
        this.caches = caches;
        this.departures = departures;
        this.finished = finished;
        this.queue = WorkQueue.of("rule-status", 1, sync.metrics(), key -> write());
        this.listening = rules instanceof ClusterRules stored ? stored.watch().onAnyChange(this::request) : () -> {};
    }

    void request() {
        queue.addAfter(ALL_RULES, BATCH);
    }

    @Override
    public void close() {
        listening.close();
        queue.close();
        publish(Map.of());
    }

    private void write() {
        List<StoredRule> stored = rules instanceof ClusterRules source
                ? List.copyOf(source.watch().store().all())
                : List.of();
        Facts facts = caches.facts(rules.current());
        boolean synced = rules.isSynced() && caches.isSynced();
        if (!synced || sync.observer().isTroubled()) {
            queue.addAfter(ALL_RULES, WHILE_TROUBLED);
        }
        Map<String, RuleStatus> statuses =
                synced ? statuses(facts, finished.apply(facts.rules())) : blind(facts.rules());
        latest.putAll(statuses);
        latest.keySet().removeIf(rule -> !facts.rules().contains(rule));
        publish(latest);
        if (synced
                && statuses.size()
                        < facts.rules().all().size() + facts.rules().invalid().size()) {
            request();
        }
        ApiException failure = null;
        for (StoredRule rule : stored) {
            RuleStatus status = statuses.get(rule.name());
            try {
                if (status != null) {
                    store(rule, status.toJson(rule.generation(), rule.status(), Instant.now()));
                }
            } catch (ApiException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /** Without the namespaces or the rules nothing is reconciled. Once that lasts, every rule says so. */
    private Map<String, RuleStatus> blind(RuleSet known) {
        Optional<String> trouble = caches.namespaceWatch()
                .lastingTrouble()
                .or(() -> rules instanceof ClusterRules stored ? stored.watch().lastingTrouble() : Optional.empty());
        Map<String, RuleStatus> statuses = new HashMap<>();
        trouble.ifPresent(why -> known.all().forEach(rule -> {
            List<Problem> general = List.of(new Problem(Reason.UNREADABLE, rule.name(), why));
            statuses.put(rule.name(), RuleStatus.of(rule, new RuleStatus.Tally(), general, caches.settings()));
        }));
        return statuses;
    }

    private void store(StoredRule rule, ObjectNode status) {
        Json.statusPatch(rule.status(), status)
                .ifPresent(patch -> sync.cluster().patchStatus(RuleParser.RESOURCE, "", rule.name(), patch));
    }

    private void publish(Map<String, RuleStatus> statuses) {
        Metrics metrics = sync.metrics();
        List<Subscription> series = new ArrayList<>();
        statuses.forEach((rule, status) -> {
            int ready = status.condition().ready() ? 1 : 0;
            series.add(metrics.observe(Metrics.Gauge.RULE_READY, List.of(rule), () -> ready));
            RuleStatus.Tally tally = status.tally();
            int wouldChange = status.audited() ? tally.wouldChange : 0;
            Map.of("matched", tally.matched, "would_change", wouldChange, "problem", tally.problems.size())
                    .forEach((state, count) -> series.add(
                            metrics.observe(Metrics.Gauge.RULE_NAMESPACES, List.of(rule, state), () -> count)));
        });
        published.close();
        published = Subscription.all(series);
    }

    private Map<String, RuleStatus> statuses(Facts facts, Predicate<Owner> isFinished) {
        Map<String, RuleStatus> statuses = new HashMap<>();
        facts.rules()
                .invalid()
                .forEach((name, why) ->
                        statuses.put(name, RuleStatus.invalid(why, facts.rules().awaitsItsTable(name))));
        // A kind that cannot be listed keeps its rule from ever finishing.
        List<Rule> due = facts.rules().all().stream()
                .filter(rule -> isFinished.test(facts.owner(rule))
                        || sync.observer().obstaclesTo(rule, facts.owner(rule)).stream()
                                .flatMap(List::stream)
                                .anyMatch(problem -> problem.reason() == Reason.UNREADABLE))
                .toList();
        Map<String, RuleStatus.Tally> tallies =
                due.isEmpty() ? Map.of() : RuleStatus.Tally.of(sync.memories().all());
        departures.recount();
        verdicts.keySet().removeIf(rule -> !facts.rules().contains(rule));
        for (Rule rule : due) {
            sync.observer().obstaclesTo(rule, facts.owner(rule)).ifPresent(obstacles -> {
                List<Problem> general = new ArrayList<>();
                departures.pause(rule, facts).ifPresent(general::add);
                general.addAll(obstacles);
                general.addAll(refusalsOf(rule));
                RuleLint.featuresOff(rule, facts.settings())
                        .forEach(off -> general.add(new Problem(Reason.FEATURE_OFF, rule.name(), off.describe())));
                RuleStatus.Tally tally = tallies.getOrDefault(rule.name(), new RuleStatus.Tally());
                statuses.put(rule.name(), RuleStatus.of(rule, tally, general, facts.settings()));
            });
        }
        return statuses;
    }

    private List<Problem> refusalsOf(Rule rule) {
        Verdict verdict = verdicts.get(rule.name());
        if (verdict == null
                || !verdict.rule.resources().equals(rule.resources())
                || verdict.expiry.isBefore(Instant.now())) {
            ManifestCheck tried = new ManifestCheck(
                    sync.cluster(), caches.settings(), rule, ManifestCheck.Account.SERVE, TIME_TO_TRY);
            // Only a clean bill stands: a CRD may gain the field, and a dry run that failed may work.
            verdict = new Verdict(
                    rule,
                    tried.errors.stream()
                            .map(error -> new Problem(Reason.PROVISIONING_FAILED, rule.name(), error.describe()))
                            .toList(),
                    tried.errors.isEmpty() && tried.warnings.isEmpty()
                            ? Instant.MAX
                            : Instant.now().plus(tried.errors.isEmpty() ? DOUBT_LIFE : REFUSAL_LIFE));
            verdicts.put(rule.name(), verdict);
        }
        if (!verdict.expiry.equals(Instant.MAX)) {
            queue.addAfter(
                    ALL_RULES, Duration.between(Instant.now(), verdict.expiry).plus(BATCH));
        }
        return verdict.refusals;
    }
}
