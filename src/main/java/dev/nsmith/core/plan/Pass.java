package dev.nsmith.core.plan;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One run of the steps over a namespace.
 *
 * @param settled whether another pass over the result is sure to change nothing
 */
record Pass(
        PlanInput input,
        Namespace after,
        Managed managed,
        List<DesiredObject> objects,
        List<Problem> problems,
        Trace trace,
        Draft draft,
        boolean settled) {

    static Pass run(
            PlanInput input, Position position, Facts facts, TakeBack takeBack, Managed stored, Set<String> suspended) {
        Managed before = input.record().managed();
        Draft draft = new Draft(input, position, facts);
        List<Owner> silent = new ArrayList<>();
        for (Owner owner : before.owners()) {
            if (!takeBack.speaksFor(owner, facts)) {
                // What another installation added is there from the start; a rule of ours keeps its turn.
                if (owner.installation().equals(facts.installation())) {
                    silent.add(owner);
                } else {
                    draft.keep(owner);
                }
            }
        }

        facts.settings().features().forEach(feature -> feature.beforeRules(draft));
        RulesStep rules = new RulesStep(draft, stored, takeBack);
        rules.apply(silent, suspended);
        facts.settings().features().forEach(feature -> feature.afterRules(draft));

        before.claims().forEach((key, claim) -> {
            if (draft.lastWrite(key) == null && claim.owner().isRule() && takeBack.spares(key)) {
                draft.keep(claim.owner(), key);
            }
        });

        Set<Owner> holders = ReadyStep.apply(draft, takeBack);
        Trace trace = rules.trace();
        List<DesiredObject> objects = rules.objects();

        Managed managed = new NextRecord(input, trace, facts, takeBack).with(draft.newClaims(), holders);

        Map<Key, String> keys = new HashMap<>(draft.values());
        keys.compute(Keys.RECORD, (key, none) -> input.record().succeededBy(managed));
        // A pass is a function of the users' own keys and of what is kept.
        boolean settled = keys.equals(input.namespace().keys())
                || (trace.undecided().isEmpty()
                        && !draft.keptAny()
                        && managed.undo(keys).equals(draft.own()));
        return new Pass(
                input, input.namespace().withKeys(keys), managed, objects, draft.problems(), trace, draft, settled);
    }

    /** Why a key differs from what this pass was given. */
    Write reasonFor(Key key) {
        List<Write> writes = trace.writes().get(key);
        if (writes != null) {
            return writes.get(writes.size() - 1);
        }
        Claim claim = input.record().managed().claims().get(key);
        return claim == null ? Write.RECORD : new Write(Write.Cause.TAKEN_BACK, claim.owner(), claim.replaced(), false);
    }

    Set<Key> changedKeys() {
        return input.namespace().keysDifferingFrom(after);
    }
}
