package dev.nsmith.reconcile;

import dev.nsmith.caches.Caches;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Owner;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.Plan;
import dev.nsmith.plan.PlanInput;
import dev.nsmith.plan.Planner;
import dev.nsmith.source.RuleSource;
import java.util.Optional;
import java.util.Set;

/** Plans namespaces from the caches. Every write has a precondition, so a stale cache costs only a retry. */
record CachedPlans(Caches caches, RuleSource rules, DeletedRules deletedRules) {
    boolean isGone(String name) {
        Namespace namespace = caches.get(name);
        return namespace == null || namespace.terminating();
    }

    /** Empty if there is nothing to do, for good or for now. A cache that recovers queues everything again. */
    Optional<Plan> of(String name) {
        Namespace namespace = caches.get(name);
        if (namespace == null || namespace.terminating() || !caches.isSynced()) {
            return Optional.empty();
        }
        Plan plan = Planner.plan(PlanInput.stored(namespace).unattended(), facts(), deletedRules.takeBack());
        keptFor(plan.managed().owners());
        return Optional.of(plan);
    }

    /** Has the namespace planned again once any absent rule among these counts as deleted. */
    void keptFor(Set<Owner> owners) {
        deletedRules.notice(owners, facts());
    }

    private Facts facts() {
        return caches.facts(rules.current());
    }
}
