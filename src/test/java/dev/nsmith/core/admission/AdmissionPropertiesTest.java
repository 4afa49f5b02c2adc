package dev.nsmith.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.plan.History;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.RandomRules;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.World;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class AdmissionPropertiesTest {
    @Property(seed = "5", tries = 1500)
    void aReinvokedCallKeepsWhatTheFirstDid(@ForAll long seed, @ForAll boolean creates) {
        RandomRules random = new RandomRules(new Random(seed));
        World world = random.world();
        Namespace stored = creates ? null : world.get("ns");
        Namespace sent = World.edited(creates ? Namespace.named("new", Map.of()) : stored, random.edits());
        // Only claims on keys that the rules set right now are believed. An orphan's keys may be merely held, and so
        // may those that wait for the leader to take them back.

        Assume.that(creates
                || Planner.plan(PlanInput.stored(stored), world.facts(), TakeBack.EDITS).changes().stream()
                        .noneMatch(change -> change.reason().cause() == Write.Cause.TAKEN_BACK));
        Sender tenant = new Sender(world, "alice", access -> !access.equals(Trust.ADMINISTER));

        Verdict verdict = tenant.decide(sent, stored);
        if (verdict instanceof Verdict.Refuse refusal) {
            // These rules require nothing, but some rename a key.
            assertThat(refusal.reason()).contains("cannot be renamed");
            return;
        }
        Namespace first = World.applied(sent, ((Verdict.Admit) verdict).changes());
        Assume.that(!world.facts().positionOf(first).isOrphan());
        Namespace second = World.applied(first, ((Verdict.Admit) tenant.decide(first, stored)).changes());

        assertThat(World.show(second)).isEqualTo(World.show(first));
        if (creates) {
            assertThat(second.get(Keys.RECORD)).isEqualTo(first.get(Keys.RECORD));
        }
        assertThat(replaced(second)).isEqualTo(replaced(first));
    }

    private static Map<Key, String> replaced(Namespace namespace) {
        Map<Key, String> values = new HashMap<>();
        StoredRecord.of(namespace)
                .managed()
                .claims()
                .forEach((key, claim) -> values.compute(key, (unused, none) -> claim.replaced()));
        return values;
    }

    @Provide
    Arbitrary<List<History.Step>> histories() {
        return History.steps(120);
    }

    @Property(seed = "6", tries = 400)
    void onceAllRulesAreGoneANamespaceHoldsExactlyItsUsersKeys(@ForAll("histories") List<History.Step> steps) {
        String name = "history-ns";
        World world = new World().store(name);
        Sender user = new Sender(world, "alice", access -> false);
        History history = new History();
        boolean outage = false;

        for (History.Step step : steps) {
            if (step instanceof History.ApplyRule rule) {
                world.rule(rule.rule(), rule.spec("history-"));
            } else if (step instanceof History.DeleteRule rule) {
                world.without(rule.rule());
            } else if (step instanceof History.Label label) {
                if (outage) {
                    world.store(name, label.edit());
                } else {
                    user.send(name, label.edit());
                }
                history.labelled(
                        new History.Label(0, label.key(), label.value()),
                        world.get(name).get(Key.label(label.key())));
            } else if (step.equals(History.Event.OUTAGE)) {
                outage = !outage;
            } else {
                world.reconcile(name, step.equals(History.Event.BACKFILL) ? TakeBack.EDITS : TakeBack.EVERYTHING);
            }
        }
        History.RULES.forEach(world::without);
        Plan last = world.reconcile(name);
        // This world holds no objects, so each kind is empty.
        world.store(last.forgetting(Set.copyOf(last.unwantedKinds())).after());

        assertThat(world.get(name).keys())
                .isEqualTo(history.usersLabels(0).entrySet().stream()
                        .collect(Collectors.toMap(own -> Key.label(own.getKey()), Map.Entry::getValue)));
    }
}
