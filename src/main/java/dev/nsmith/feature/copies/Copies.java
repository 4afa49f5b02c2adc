package dev.nsmith.feature.copies;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.plan.Draft;
import dev.nsmith.core.plan.Impact;
import dev.nsmith.core.plan.Placeholders;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.engine.plugin.Feature;
import java.util.List;
import java.util.stream.IntStream;

/** The rules' {@code copy}. A source is found from the rule and the declared parents alone, so nothing flows up or sideways. */
public final class Copies implements Feature {
    @Override
    public String name() {
        return "copies";
    }

    @Override
    public boolean isOptional() {
        return false;
    }

    @Override
    public List<RuleField<?>> ruleFields() {
        return List.of(Copy.FIELD);
    }

    @Override
    public List<Source> sourcesOf(Rule rule) {
        List<Copy> copies = rule.get(Copy.FIELD);
        return IntStream.range(0, copies.size())
                .mapToObj(i -> new Source(Copy.FIELD.path().item(i), copies.get(i), "copy " + copies.get(i)))
                .toList();
    }

    @Override
    public List<Finding> idleFields(Rule rule, Settings settings) {
        return !settings.hasTrees() && rule.get(Copy.FIELD).stream().anyMatch(Copy::fromAncestors)
                ? List.of(RuleLint.needs(Copy.FIELD, Owner.TREE.name()))
                : List.of();
    }

    /** A copy's kind is recorded before any source is found. */
    @Override
    public void inTurn(Placeholders turn) {
        Rule rule = turn.rule();
        Draft draft = turn.draft();
        for (Copy copy : rule.get(Copy.FIELD)) {
            if ((rule.prune() || rule.get(Spec.LOCK))
                    && (!copy.fromAncestors() || draft.input().namespace().declaredParent() != null)) {
                Owner owner = draft.facts().owner(rule);
                draft.kinds().add(new OwnedKind(owner, copy.kind(), copy.id().name()));
            }
        }
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        return entriesOf(plan.trace().matched()).isEmpty()
                        && entriesOf(plan.dormant()).isEmpty()
                ? Desired.NOTHING
                : new Choice(plan, inventory).desired();
    }

    /** Only the leader knows what the ancestors share. */
    @Override
    public void countLosses(Plan old, Plan next, Impact.Losses losses) {
        List<Copy> kept = entriesOf(next.trace().matched());
        for (Copy copy : entriesOf(next.mayPruneFor(old))) {
            boolean hadSource = copy.fromAncestors()
                    ? old.position().parent() != null
                    : !copy.from().equals(old.after().name());
            if (!hadSource || kept.stream().anyMatch(copy::givesSameAs)) {
                continue;
            }
            // The leader cannot tell such an edit from a source that went.
            if (DesiredObject.givesRights(copy.kind())
                    && kept.stream().anyMatch(other -> other.kind().equals(copy.kind()))) {
                losses.atOnce().add("delete copied " + copy.kind().name() + "s in");
            } else if (copy.fromAncestors()) {
                losses.risks().add("delete copies from the ancestors of");
            } else if (!copy.isOneObject()) {
                losses.risks().add("delete copies from " + copy.from() + " in");
            } else {
                losses.objects().add(copy.id());
            }
        }
    }

    private static List<Copy> entriesOf(List<Rule> rules) {
        return rules.stream().flatMap(rule -> rule.get(Copy.FIELD).stream()).toList();
    }
}
