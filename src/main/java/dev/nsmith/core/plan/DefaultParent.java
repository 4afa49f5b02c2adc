package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the rules' {@code parent} does to one namespace. It is decided first, as if the namespace were in no tree, since
 * everything else follows from the parent.
 *
 * @param write what gives or keeps the label; null if no rule does
 * @param stillMatches whether the rule of the stored label matches outside a tree, whatever it does inside one
 */
record DefaultParent(@Nullable Write write, boolean stillMatches, List<Problem> problems) {
    /** Null if the label is not the rules' to decide. */
    static @Nullable DefaultParent of(PlanInput input, Facts facts, TakeBack takeBack) {
        Namespace namespace = input.namespace();
        Managed record = input.record().managed();
        Claim claim = record.claims().get(Keys.PARENT);
        boolean free = namespace.get(Keys.PARENT) == null
                && !namespace.isDeclaredRoot()
                && facts.rules().givesParents();
        if (!facts.settings().hasTrees() || !(free || claim != null)) {
            return null;
        }
        Pass outside = Pass.run(input, Position.OUTSIDE, facts, takeBack, record, Set.of());
        // What a pass leaves unrecorded can change which rules match. A parent that is not recorded is final.
        PlanInput next = input;
        for (int passes = 1;
                passes < Planner.MAX_PASSES
                        && !outside.settled()
                        && parentIn(outside).filter(write -> !write.recorded()).isEmpty();
                passes++) {
            next = next.next(outside.after());
            outside = Pass.run(next, Position.OUTSIDE, facts, takeBack, record, Set.of());
        }
        Write wanted = parentIn(outside).orElse(null);
        List<Problem> problems = new ArrayList<>(outside.problems().stream()
                .filter(problem -> problem.message().startsWith("skipped " + Keys.PARENT))
                .toList());
        if (wanted != null && !Objects.equals(wanted.value(), namespace.get(Keys.PARENT)) && !input.joins()) {
            problems.add(
                    wanted.owner()
                            .problem(
                                    Reason.WOULD_JOIN,
                                    "it would become a child of " + wanted.value()
                                            + ", and get what that shares; if that is right, an administrator runs nsmith backfill"));
            wanted =
                    claim == null ? null : new Write(Write.Cause.KEPT, claim.owner(), namespace.get(Keys.PARENT), true);
        }
        return new DefaultParent(
                wanted,
                claim != null
                        && outside.trace().applied().contains(claim.owner().name()),
                problems);
    }

    @Nullable
    String value() {
        return write == null ? null : write.value();
    }

    /** The input as if this had been stored. */
    PlanInput applyTo(PlanInput input) {
        Map<Key, String> keys = new HashMap<>(input.namespace().keys());
        keys.compute(Keys.PARENT, (key, old) -> value());
        Map<Key, Claim> claims = new HashMap<>(input.record().managed().claims());
        claims.compute(
                Keys.PARENT,
                (key, old) -> write == null || !write.recorded()
                        ? null
                        : Claim.onDefault(requireNonNull(write.value()), write.owner()));
        return input.withKeys(keys)
                .withRecord(input.record().with(input.record().managed().withClaims(claims)));
    }

    private static Optional<Write> parentIn(Pass pass) {
        return pass.trace().writesTo(Keys.PARENT).stream().reduce((earlier, later) -> later);
    }
}
