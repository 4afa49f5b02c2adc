package dev.nsmith.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.managed.StoredRecord;
import dev.nsmith.model.Key;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Namespace;
import dev.nsmith.plan.History;
import dev.nsmith.plan.PlanInput;
import dev.nsmith.plan.Planner;
import dev.nsmith.plan.RandomRules;
import dev.nsmith.plan.TakeBack;
import dev.nsmith.plan.World;
import dev.nsmith.plan.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class AdmissionPropertiesTest {
    @Property(seed = "5", tries = 1500)
    void aReinvokedCallKeepsWhatTheFirstDid(@ForAll long seed, @ForAll boolean creates) {
        RandomRules random = new RandomRules(new Random(seed));
        World world = random.world();
        Namespace stored = creates ? null : world.get("ns");
        Namespace sent = World.edited(creates ? Namespace.named("new", Map.of()) : stored, random.edits());
        // Only claims on keys that the rules set right now are believed. An orphan's keys may be merely held, and so
        // may those that wait for the leader to take them back.
        Assume.that(!world.facts().positionOf(sent).isOrphan());
        Assume.that(creates
                || Planner.plan(PlanInput.stored(stored), world.facts(), TakeBack.EDITS).changes().stream()
                        .noneMatch(change -> change.reason().cause() == Write.Cause.TAKEN_BACK));
        Requester tenant = new Requester(world, "alice", access -> !access.equals(Trust.ADMINISTER));

        Namespace first = World.applied(sent, ((Verdict.Admit) tenant.decide(sent, stored)).changes());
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

    @Property(seed = "6", tries = 400)
    void onceAllRulesAreGoneANamespaceHoldsExactlyItsUsersKeys(@ForAll long seed) {
        String name = "history-ns";
        World world = new World().store(name);
        Requester user = new Requester(world, "alice", access -> false);
        Random chance = new Random(seed);
        History history = new History(
                seed,
                new History.Stage() {
                    @Override
                    public void applyRule(String rule, String spec) {
                        world.rule(rule, spec);
                    }

                    @Override
                    public void deleteRule(String rule) {
                        world.without(rule);
                    }

                    @Override
                    public String label(String namespace, String key, String value) {
                        String edit = value == null ? key + "-" : key + "=" + value;
                        boolean outage = chance.nextInt(3) == 0;
                        if (outage) {
                            world.store(namespace, edit);
                        } else {
                            user.send(namespace, edit);
                        }
                        return world.get(namespace).get(Key.label(key));
                    }
                },
                List.of(name));

        for (int i = 0; i < 40; i++) {
            history.step();
            if (chance.nextInt(3) == 0) {
                world.reconcile(name, chance.nextBoolean() ? TakeBack.EDITS : TakeBack.EVERYTHING);
            }
        }
        History.RULES.forEach(world::without);
        world.reconcile(name);

        assertThat(world.get(name).keys())
                .isEqualTo(history.usersLabels().get(name).entrySet().stream()
                        .collect(Collectors.toMap(own -> Key.label(own.getKey()), Map.Entry::getValue)));
    }
}
