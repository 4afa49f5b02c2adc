package dev.nsmith.feature.hierarchy;

import dev.nsmith.core.admission.Lookups;
import dev.nsmith.core.admission.MemoisedLookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.plan.Draft;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.kube.model.Key;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Trees of namespaces, with the keys and Subnamespaces of Dana HNS. */
public final class Hierarchy implements Feature {
    @Override
    public String name() {
        return Owner.TREE.name();
    }

    @Override
    public boolean buildsTrees() {
        return true;
    }

    @Override
    public List<Input<?>> inputs() {
        return List.of(Subnamespace.ALL);
    }

    @Override
    public void beforeRules(Draft draft) {
        DerivedKeys.apply(draft);
    }

    @Override
    public boolean derives(Key key, String value, RuleSet rules) {
        return Keys.isTreeLabel(key) || DerivedKeys.isHnsKey(key, value);
    }

    @Override
    public Optional<Verdict> check(
            NamespaceRequest request, Facts facts, MemoisedLookups lookups, Consumer<String> warn) {
        HierarchyGuard guard = new HierarchyGuard(request, facts, lookups);
        Optional<Verdict> objection = guard.check();
        guard.warning().ifPresent(warn);
        return objection;
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        return Pools.in(plan.after().name(), plan.position(), inventory).desired();
    }

    public static boolean isLeaf(String name, Facts facts) {
        return !facts.tree().hasChildren(name)
                && facts.inventory().in(Subnamespace.ALL, name).findAny().isEmpty();
    }

    /** Stands in for someone who may join any parent, and has no other right. */
    public static Lookups asTenant(Tree tree, Resolver resolver) {
        return Lookups.offline(access -> access.resource().equals(Subnamespace.PLURAL), tree, resolver);
    }
}
