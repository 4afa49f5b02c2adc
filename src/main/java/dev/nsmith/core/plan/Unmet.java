package dev.nsmith.core.plan;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.rules.Constraints;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One of a rule's requirements that a namespace fails.
 *
 * @param requirement tells it from the rule's others, whatever the value that fails it
 * @param value that fails it; null if it fails for lack of one
 * @param advice the rule's {@code message}, or empty
 */
public record Unmet(
        String rule, String requirement, @Nullable String value, String why, String advice) {
    public Problem toProblem() {
        return new Problem(Reason.REQUIREMENT_NOT_MET, rule, why + inBrackets());
    }

    /** Dropping a value that failed is nothing new, but another failing value is. */
    public boolean isAmong(List<Unmet> others) {
        return others.stream()
                .anyMatch(other -> other.rule.equals(rule)
                        && other.requirement.equals(requirement)
                        && (value == null || value.equals(other.value)));
    }

    /** Each rule once, with all that it misses. */
    public static String describe(List<Unmet> all) {
        return all.stream()
                .collect(Collectors.groupingBy(Unmet::rule, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(same -> "rule " + same.get(0).rule + ": "
                        + same.stream().map(Unmet::why).collect(Collectors.joining(", and "))
                        + same.get(0).inBrackets())
                .collect(Collectors.joining("; "));
    }

    private String inBrackets() {
        return advice.isEmpty() ? "" : " (" + advice + ")";
    }

    /** What the rule misses in a namespace, as all rules have left it. */
    static List<Unmet> in(Placeholders place) {
        Constraints require = place.rule().get(Spec.REQUIRE);
        Map<String, String> misses = new LinkedHashMap<>();
        Map<String, @Nullable String> values = new HashMap<>();
        String name = place.draft().input().namespace().name();
        if (require.name() != null && !require.name().matches(name)) {
            misses.put("name", "the name must match " + require.name());
        }
        require.keys().forEach((key, pattern) -> {
            String value = place.draft().values().get(key);
            if (value == null || !pattern.matches(value)) {
                values.put(key.toString(), value);
                misses.put(
                        key.toString(),
                        key
                                + (value == null ? " is missing" : " is " + Text.quote(value))
                                + (value == null && pattern.toString().matches("\\.[*+]|")
                                        ? ""
                                        : " but must match " + pattern));
            }
        });
        // Where nothing builds trees, nobody could meet it.
        if (require.parent()
                && place.draft().facts().settings().hasTrees()
                && !place.draft().position().isMember()) {
            misses.put("parent", "it must be in a tree, through the label " + Keys.PARENT.name());
        }
        if (require.row()
                && place.rowKey()
                        .filter(place.rule().get(Spec.LOOKUP).rows()::containsKey)
                        .isEmpty()) {
            values.put("row", place.rowKey().orElse(null));
            misses.put(
                    "row",
                    place.rowKey()
                            .map(key -> "the lookup has no row " + Text.quote(key))
                            .orElseGet(() -> "the lookup's key needs "
                                    + place.gapIn(place.rule()
                                                    .get(Spec.LOOKUP)
                                                    .key()
                                                    .placeholders())
                                            .orElseThrow()));
        }
        for (Constraints.Validation validation : require.validations()) {
            Evaluation run =
                    validation.expression().readsTheRequest() ? null : place.evaluate(validation.expression(), false);
            if (run != null && !run.outcome().isTrue()) {
                values.put(
                        validation.expression().source(), Text.sha256(run.keys().toString()));
                misses.put(validation.expression().source(), validation.describe(run.outcome()));
            }
        }
        return misses.entrySet().stream()
                .map(miss -> new Unmet(
                        place.rule().name(),
                        miss.getKey(),
                        values.get(miss.getKey()),
                        miss.getValue(),
                        require.message()))
                .toList();
    }
}
