package dev.nsmith.engine.leader;

import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Departure;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.Trace;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.engine.source.ClusterRules;
import dev.nsmith.engine.source.StoredRule;
import dev.nsmith.engine.sync.Memories;
import dev.nsmith.engine.sync.Memory;
import dev.nsmith.engine.sync.Sync;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a rule gives up a namespace that no longer matches it. After an edit it waits, and past the rule's limit it pauses. */
final class Departures {
    private static final Duration COUNT_LIFE = Duration.ofMillis(200);

    private final Memories memories;
    private final RuleSource rules;

    /** By name, the version of each rule that is paused. It stays so when some of those namespaces go, or have nothing left. */
    private final Map<String, Rule> paused = new HashMap<>();

    private @Nullable RuleSet countedFor;
    private Instant countedAt = Instant.MIN;
    private @Nullable Map<String, Integer> counts;

    /** When keys last went because a wait was over. Other rules may select on those, here or below. */
    private volatile Instant editActedAt = Instant.MIN;

    Departures(Memories memories, RuleSource rules) {
        this.memories = memories;
        this.rules = rules;
    }

    /** A namespace, or one above it, that was changed since the last edit has itself to blame. What cannot be told apart waits. */
    static boolean isByEdit(
            boolean sameRulesAsLastTime, Instant rulesChangedAt, Instant touchedAt, Instant now, Duration grace) {
        return !sameRulesAsLastTime
                || !(touchedAt.isAfter(rulesChangedAt)
                        || rulesChangedAt.plus(grace).isBefore(now));
    }

    /** Plans a namespace. Only a look at its keys notes what it has left since the last. */
    Plan plan(Memory memory, Sync.Stage stage, PlanInput input, Facts facts, TakeBack takeBack) {
        Map<String, Instant> due = new HashMap<>(memory.departures);
        Map<String, Departure> decided = new ConcurrentHashMap<>();
        TakeBack departing =
                takeBack.departing(rule -> decided.getOrDefault(rule.name(), Departure.LEFT_TO_THE_LEADER));
        Plan plan = noting(Planner.plan(input, facts, departing), due);
        // One rule's keys can be what another selects on.
        while (plan.trace().left().stream().anyMatch(rule -> !decided.containsKey(rule.name()))) {
            for (Rule rule : plan.trace().left()) {
                Departure first = onLeaving(plan, memory.plannedWith == facts.rules(), facts.now(), takeBack.grace());
                Instant known = due.putIfAbsent(rule.name(), first.due());
                decided.computeIfAbsent(rule.name(), name -> known == null ? first : decide(rule, known, facts));
            }
            plan = noting(Planner.plan(input, facts, departing), due);
        }
        if (stage == Sync.Stage.KEYS) {
            due.keySet().retainAll(decided.keySet());
            memory.departures = Map.copyOf(due);
            Trace trace = plan.trace();
            memory.countedAsLeft = List.copyOf(trace.left().stream()
                    .filter(rule -> !trace.isExempt(rule) && !Instant.MIN.equals(due.get(rule.name())))
                    .map(Rule::name)
                    .toList());
            memory.plannedWith = facts.rules();
        }
        return plan;
    }

    /** For a rule that the namespace has only just left. */
    private Departure onLeaving(Plan plan, boolean sameRulesAsLastTime, Instant now, Duration grace) {
        Instant editedAt = Collections.max(List.of(memories.rulesChangedAt, editActedAt));
        Instant touchedAt = Stream.concat(Stream.of(plan.after().name()), plan.position().ancestors().stream())
                .map(memories::touchedAt)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        if (plan.showsMove() || !isByEdit(sameRulesAsLastTime, editedAt, touchedAt, now, grace)) {
            return Departure.AT_ONCE;
        }
        // It must first be among those that are counted.
        return new Departure(now.plus(Collections.max(List.of(grace, COUNT_LIFE.multipliedBy(2)))), 0);
    }

    /** The next answer is from a new count. */
    synchronized void recount() {
        countedAt = Instant.MIN;
    }

    /** For the rule's status. */
    Optional<Problem> pause(Rule rule, Facts facts) {
        return count(rule, facts, Instant.MIN).flatMap(departure -> departure.pause(rule));
    }

    private Plan noting(Plan plan, Map<String, Instant> due) {
        Facts facts = plan.facts();
        Predicate<Owner> hasWaited = owner -> facts.isAbsent(owner)
                || due.getOrDefault(owner.name(), Instant.MIN).isAfter(Instant.MIN);
        boolean acts = !plan.changes().isEmpty()
                && plan.input().record().managed().claims().entrySet().stream()
                        .anyMatch(claim -> hasWaited.test(claim.getValue().owner())
                                && plan.changeTo(claim.getKey()).isPresent());
        if (acts) {
            editActedAt = facts.now();
        }
        return plan;
    }

    /** So that a pause outlasts the leader that began it. */
    private boolean statusSaysPaused(Rule rule) {
        StoredRule stored =
                rules instanceof ClusterRules cluster ? cluster.watch().store().get("", rule.name()) : null;
        return stored != null
                && stored.status().path("observedGeneration").asLong() == stored.generation()
                && stored.status().at("/conditions/0/reason").asText().equals(Reason.TAKE_BACK_PAUSED.toString());
    }

    private Departure decide(Rule rule, Instant due, Facts facts) {
        if (due.equals(Instant.MIN)) {
            return Departure.AT_ONCE;
        }
        return count(rule, facts, due)
                .orElseGet(() ->
                        new Departure(Collections.max(List.of(due, facts.now().plusSeconds(1))), 0));
    }

    /** Empty until every namespace has been planned with these rules. */
    private synchronized Optional<Departure> count(Rule rule, Facts facts, Instant due) {
        if (countedFor != facts.rules() || countedAt.plus(COUNT_LIFE).isBefore(Instant.now())) {
            boolean complete = memories.all().stream()
                    .allMatch(memory -> memory.plannedWith == facts.rules()
                            || (memory.plannedWith == null && !memory.progress.isUnplanned()));
            counts = !complete
                    ? null
                    : memories.all().stream()
                            .flatMap(memory -> memory.countedAsLeft.stream())
                            .collect(Collectors.toMap(name -> name, each -> 1, Integer::sum));
            countedFor = facts.rules();
            countedAt = Instant.now();
        }
        if (counts == null) {
            return Optional.empty();
        }
        int count = counts.getOrDefault(rule.name(), 0);
        Departure departure = rule.equals(paused.get(rule.name())) || statusSaysPaused(rule)
                ? new Departure(due, count)
                : Departure.of(rule, count, due);
        paused.compute(rule.name(), (name, old) -> departure.paused() > 0 ? rule : null);
        return Optional.of(departure);
    }
}
