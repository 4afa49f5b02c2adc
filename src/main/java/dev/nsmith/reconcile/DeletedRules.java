package dev.nsmith.reconcile;

import dev.nsmith.controller.WorkQueue;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Owner;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.source.RuleSource;
import dev.nsmith.util.Listeners;
import dev.nsmith.util.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Decides when an absent rule counts as deleted: after a wait, and then only on a live read. A rename, a
 * {@code replace --force} and an uninstall all make a rule vanish, and must strip nothing.
 */
final class DeletedRules implements Subscription {
    /** A rule of the same name may come back, and reach another replica first. */
    private static final Duration VERDICT_LIFE = Duration.ofSeconds(30);

    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

    private final RuleSource rules;
    private final Duration wait;
    private final Listeners verdicts = new Listeners();
    private final WorkQueue<String> queue;
    private final Map<String, Instant> absentSince = new ConcurrentHashMap<>();
    private final Map<String, Instant> confirmedAt = new ConcurrentHashMap<>();

    DeletedRules(RuleSource rules, Duration wait, Metrics metrics) {
        this.rules = rules;
        this.wait = wait;
        this.queue = new WorkQueue<>("deleted-rules", 1, metrics, this::confirm);
    }

    Subscription onVerdict(Runnable listener) {
        return verdicts.add(listener);
    }

    TakeBack takeBack() {
        return rules.isSynced() ? TakeBack.ofDeleted(confirmed()) : TakeBack.NOTHING;
    }

    /** Starts the wait for each absent rule among the owners of what a plan had to keep. */
    void notice(Collection<Owner> owners, Facts facts) {
        for (Owner owner : owners) {
            if (facts.isAbsent(owner) && rules.isSynced()) {
                Instant due = absentSince
                        .computeIfAbsent(owner.name(), unused -> Instant.now())
                        .plus(wait);
                queue.addAfter(owner.name(), Duration.between(Instant.now(), due));
            }
        }
    }

    /** A rule that is back gets the whole wait if it goes again, and so do all after the CRD was gone. */
    void rulesChanged() {
        Predicate<String> restart = rule -> !rules.isSynced() || rules.current().contains(rule);
        absentSince.keySet().removeIf(restart);
        confirmedAt.keySet().removeIf(restart);
    }

    @Override
    public void close() {
        queue.close();
    }

    private Set<String> confirmed() {
        confirmedAt.entrySet().removeIf(verdict -> {
            boolean expired = verdict.getValue().plus(VERDICT_LIFE).isBefore(Instant.now());
            if (expired) {
                absentSince.remove(verdict.getKey());
            }
            return expired;
        });
        return Set.copyOf(confirmedAt.keySet());
    }

    private WorkQueue.Result confirm(String rule) {
        Instant since = absentSince.get(rule);
        if (since == null || confirmedAt.containsKey(rule)) {
            return WorkQueue.Result.DONE;
        }
        Duration left = Duration.between(Instant.now(), since.plus(wait));
        if (!left.isNegative()) {
            queue.addAfter(rule, left.plusMillis(1));
        } else if (rules.confirmDeleted(rule)) {
            confirmedAt.put(rule, Instant.now());
            verdicts.tell();
        } else {
            absentSince.put(rule, Instant.now());
            queue.addAfter(rule, Collections.max(List.of(wait, SHORTEST_WAIT)));
        }
        return WorkQueue.Result.DONE;
    }
}
