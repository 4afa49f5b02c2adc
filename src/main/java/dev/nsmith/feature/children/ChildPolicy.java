package dev.nsmith.feature.children;

import dev.nsmith.core.plan.Plan;
import dev.nsmith.kube.model.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What a matching rule with {@code children} allows one namespace. The last such rule counts.
 *
 * @param prefix filled in; empty if one of its placeholders has no value there
 */
public record ChildPolicy(String rule, Optional<String> prefix, ChildLimits limits) {
    public static Optional<ChildPolicy> of(Plan plan) {
        return plan.trace().last(ChildPolicy.class).filter(policy -> policy.prefix.isPresent());
    }

    /** One that is not stored yet has no UID, and its ttl counts from now. */
    Optional<String> refusalOfTtl(ChildNamespace child, Instant now) {
        Duration max = ChildNamespace.duration(limits.maxTtl());
        Instant start = child.uid().isEmpty() ? now : child.created();
        Duration ttl = child.deletes() ? child.ttl() : null;
        if (max == null || (ttl != null && !start.plus(ttl).isAfter(now.plus(max)))) {
            return Optional.empty();
        }
        return Optional.of("rule " + rule + " wants deletionPolicy: Delete, and a ttl that ends within "
                + limits.maxTtl() + " from now");
    }

    public String describe() {
        return "may have " + Text.count(limits.max(), "descendant") + ", with children named " + prefix.orElseThrow()
                + "*  (rule " + rule + ")";
    }
}
