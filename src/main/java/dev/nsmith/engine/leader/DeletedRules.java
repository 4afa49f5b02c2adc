package dev.nsmith.engine.leader;

import dev.nsmith.core.model.Owner;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides when an absent rule counts as deleted: after a wait, and then only on a live read. A rename, a
 * {@code replace --force} and an uninstall all make a rule vanish, and must strip nothing.
 */
final class DeletedRules implements Subscription {
    /** Once its work is over a verdict lapses, so that a namespace restored later gets the whole wait for its rule. */
    private final Duration verdictLife;

    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

    private final RuleSource rules;
    private final Duration wait;
    private final BooleanSupplier busy;
    private final Runnable onVerdict;
    private final WorkQueue<String> queue;
    private final Map<String, Instant> absentSince = new ConcurrentHashMap<>();

    /** For each rule that counts as deleted, whether a plan has relied on that since the last look. */
    private final Map<String, Boolean> verdicts = new ConcurrentHashMap<>();

    /** While {@code busy}, namespaces may still be waiting for their turn. */
    DeletedRules(
            RuleSource rules,
            Duration wait,
            Duration verdictLife,
            Metrics metrics,
            BooleanSupplier busy,
            Runnable onVerdict) {
        this.rules = rules;
        this.wait = wait;
        this.verdictLife = verdictLife;
        this.busy = busy;
        this.onVerdict = onVerdict;
        this.queue = WorkQueue.of("deleted-rules", 1, metrics, this::judge);
    }

    TakeBack takeBack() {
        return TakeBack.of(
                rules.isSynced(), rules.isSynced() ? Set.copyOf(verdicts.keySet())::contains : rule -> false, wait);
    }

    /** Starts the wait for each absent rule that has something in a namespace, or notes that its verdict is still in use. */
    void notice(Stream<Owner> owners, Facts facts) {
        for (Owner owner :
                owners.filter(each -> facts.isAbsent(each) && rules.isSynced()).toList()) {
            verdicts.replace(owner.name(), true);
            Instant earlier = absentSince.putIfAbsent(owner.name(), Instant.now());
            if (earlier == null) {
                queue.addAfter(owner.name(), wait);
            }
        }
    }

    /** A rule that is back gets the whole wait if it goes again, and so do all after the CRD was gone. */
    void rulesChanged() {
        Predicate<String> restart = rule -> !rules.isSynced() || rules.current().contains(rule);
        absentSince.keySet().removeIf(restart);
        verdicts.keySet().removeIf(restart);
    }

    @Override
    public void close() {
        queue.close();
    }

    private void judge(String rule) {
        Instant since = absentSince.get(rule);
        Boolean used = verdicts.replace(rule, false);
        if (since == null || (used != null && !used && !busy.getAsBoolean())) {
            verdicts.remove(rule);
            absentSince.remove(rule, since);
        } else if (used != null) {
            queue.addAfter(rule, verdictLife);
        } else if (Instant.now().isBefore(since.plus(wait))) {
            queue.addAfter(
                    rule, Duration.between(Instant.now(), since.plus(wait)).plusMillis(1));
        } else if (rules.confirmDeleted(rule)) {
            verdicts.put(rule, false);
            onVerdict.run();
            queue.addAfter(rule, verdictLife);
        } else {
            absentSince.replace(rule, Instant.now());
            queue.addAfter(rule, Collections.max(List.of(wait, SHORTEST_WAIT)));
        }
    }
}
