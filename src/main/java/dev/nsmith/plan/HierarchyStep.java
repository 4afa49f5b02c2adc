package dev.nsmith.plan;

import dev.nsmith.hierarchy.DerivedKeys;
import dev.nsmith.hierarchy.Position;
import dev.nsmith.hierarchy.Tree;
import dev.nsmith.model.Key;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.util.Text;
import java.util.Map;

/** The first step: sets the keys that follow from the namespace's position, and strips those that do not. */
final class HierarchyStep {
    private HierarchyStep() {}

    static void apply(Draft draft, PlanInput input, Position position, Tree tree) {
        String name = input.namespace().name();
        Map<Key, String> derived = DerivedKeys.of(name, position, tree);
        draft.own().forEach((key, value) -> {
            boolean ours = Keys.isTreeLabel(key)
                    || (DerivedKeys.isHnsKey(key, value)
                            && (input.wasInTree() || input.edited().contains(key)));
            if (ours && !derived.containsKey(key)) {
                draft.write(key, new Write(Write.Cause.DERIVED, Owner.HIERARCHY, null, false));
            }
        });
        DerivedKeys.bareLabelsFromElsewhere(input.namespace())
                .forEach(label -> draft.write(label, new Write(Write.Cause.DERIVED, Owner.HIERARCHY, null, false)));
        derived.forEach(
                (key, value) -> draft.write(key, new Write(Write.Cause.DERIVED, Owner.HIERARCHY, value, false)));

        for (Key label : DerivedKeys.bareLabels(name, position)) {
            String taken = draft.values().get(label);
            if (draft.isFreeFor(label, "true")) {
                draft.write(label, new Write(Write.Cause.DERIVED, Owner.HIERARCHY, "true", true));
            } else if (taken != null && !taken.equals("true")) {
                draft.report(Problem.of(
                        Reason.ANCESTOR_LABEL_TAKEN,
                        label + " keeps its value " + Text.quote(taken) + "; select this subtree by "
                                + Keys.treeLabel(label.name()).name()));
            }
        }
        position.problem().ifPresent(draft::report);
    }
}
