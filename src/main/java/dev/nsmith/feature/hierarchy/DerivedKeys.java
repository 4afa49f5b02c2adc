package dev.nsmith.feature.hierarchy;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Draft;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The keys that follow from a position. */
public final class DerivedKeys {
    /** Of the tree labels as the Hierarchical Namespace Controller spells them. */
    public static final String HNC_TREE_SUFFIX = ".tree.hnc.x-k8s.io/depth";

    private static final Set<Key> HNS_KEYS =
            Set.of(Keys.MEMBER, Keys.ROLE_LABEL, Keys.ROLE, Keys.DEPTH, Keys.DISPLAY_NAME);

    private DerivedKeys() {}

    /** Sets them, and strips those that no longer follow. */
    static void apply(Draft draft) {
        PlanInput input = draft.input();
        Position position = draft.position();
        String name = input.namespace().name();
        Map<Key, String> derived = of(name, position, draft.facts());
        draft.own().forEach((key, value) -> {
            boolean ours = Keys.isTreeLabel(key)
                    || (isHnsKey(key, value)
                            && (input.wasInTree() || input.edited().contains(key)));
            if (ours && !derived.containsKey(key)) {
                draft.derive(Owner.TREE, key, null);
            }
        });
        bareLabelsFromElsewhere(input.namespace()).forEach(label -> draft.derive(Owner.TREE, label, null));
        derived.forEach((key, value) -> draft.derive(Owner.TREE, key, value));

        for (Key label : bareLabels(name, position)) {
            String taken = draft.values().get(label);
            if (draft.isFreeFor(label, "true")) {
                draft.write(label, new Write(Write.Cause.DERIVED, Owner.TREE, "true", true));
            } else if (taken != null && !taken.equals("true")) {
                draft.report(Problem.of(
                        Reason.ANCESTOR_LABEL_TAKEN,
                        label + " keeps its value " + Text.quote(taken) + "; select this subtree by "
                                + Keys.treeLabel(label.name()).name()));
            }
        }
        position.problem().ifPresent(draft::report);
    }

    public static Map<Key, String> of(String name, Position position, Facts facts) {
        if (!position.isMember()) {
            return Map.of();
        }
        List<String> ancestors = position.ancestors();
        Map<Key, String> keys = new HashMap<>();
        keys.put(Keys.MEMBER, "true");
        keys.put(Keys.DEPTH, String.valueOf(ancestors.size()));
        if (position.place() == Position.Place.CHILD) {
            String role = Hierarchy.isLeaf(name, facts) ? "leaf" : "none";
            keys.put(Keys.ROLE, role);
            keys.put(Keys.ROLE_LABEL, role);
        }
        Deque<String> path = new ArrayDeque<>(List.of(name));
        for (String ancestor : ancestors) {
            keys.put(Keys.treeLabel(ancestor), String.valueOf(path.size()));
            path.addFirst(ancestor);
        }
        keys.put(Keys.treeLabel(name), "0");
        keys.put(Keys.DISPLAY_NAME, String.join("/", path));
        return keys;
    }

    /** The labels named after a child and each of its ancestors. Unlike the others, they yield to a user's. */
    private static List<Key> bareLabels(String name, Position position) {
        return position.place() != Position.Place.CHILD
                ? List.of()
                : Stream.concat(Stream.of(name), position.ancestors().stream())
                        .map(Key::label)
                        .toList();
    }

    /**
     * The bare labels of a child that HNS labelled, or that was copied from another. No record lists them, but its
     * display name does, and without that they would pass for a user's and outlive a move.
     */
    private static List<Key> bareLabelsFromElsewhere(Namespace namespace) {
        String path = namespace.get(Keys.DISPLAY_NAME);
        boolean labelledHere = namespace.get(Keys.treeLabel(namespace.name())) != null;
        return path == null || labelledHere || namespace.declaredParent() == null
                ? List.of()
                : Stream.of(path.split("/", -1))
                        .map(Key::label)
                        .filter(label -> namespace.has(label, "true"))
                        .toList();
    }

    /** One of HNS's keys that nsmith derives. The root annotation is the user's. */
    static boolean isHnsKey(Key key, String value) {
        return HNS_KEYS.contains(key) && !(key.equals(Keys.ROLE) && value.equals(Position.ROOT_ROLE));
    }

    public static boolean isHncTreeLabel(Key key) {
        return key.isLabel() && key.name().endsWith(HNC_TREE_SUFFIX);
    }
}
