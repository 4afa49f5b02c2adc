package dev.nsmith.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.hierarchy.Position;
import dev.nsmith.model.Key;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.rules.Placeholder;
import dev.nsmith.rules.Rule;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values of one rule's placeholders in one namespace, at one point of a pass. */
record Placeholders(Rule rule, PlanInput input, Position position, Draft draft) {

    /** The first placeholder that has no value. */
    Optional<Placeholder> gapIn(List<Placeholder> placeholders) {
        for (Placeholder placeholder : placeholders) {
            if (find(placeholder) == null) {
                return Optional.of(placeholder);
            }
        }
        return Optional.empty();
    }

    String valueOf(Placeholder placeholder) {
        return requireNonNull(find(placeholder));
    }

    /** Whether the value may exist and is only not known, in which case nothing is taken back on its account. */
    boolean isUnknown(Placeholder gap) {
        return switch (gap.type()) {
            case NAME, USER -> true;
            case PARENT -> isParentUnknown();
            case LABELS -> position.isOrphan();
            case MATCH -> false;
        };
    }

    /** It names a parent, but is an orphan, or the hierarchy is off. */
    boolean isParentUnknown() {
        return position.parent() == null && Position.declaredParent(input.namespace()) != null;
    }

    /** Reports what is skipped, unless the reconciler is about to finish it. */
    void skip(String what, Placeholder gap) {
        if (!input.namespace().name().isEmpty()) {
            String message = "skipped " + what + ": " + gap + " has no value here";
            draft.report(
                    gap.equals(Placeholder.USER)
                            ? new Problem(
                                    Reason.NO_CREATOR, rule.name(), message + ", since the creator was not recorded")
                            : new Problem(Reason.NO_VALUE, rule.name(), message));
        }
    }

    private @Nullable String find(Placeholder placeholder) {
        String name =
                input.namespace().name().isEmpty() ? null : input.namespace().name();
        return switch (placeholder.type()) {
            case NAME -> name;
            case PARENT -> position.parent();
            case MATCH -> name == null ? null : rule.match().group(name, placeholder.argument());
            case LABELS ->
                placeholder.argument().equals(Keys.NAME.name())
                        ? name
                        : draft.values().get(Key.label(placeholder.argument()));
            case USER -> input.record().managed().creator();
        };
    }
}
