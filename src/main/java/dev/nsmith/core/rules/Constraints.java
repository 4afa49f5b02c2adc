package dev.nsmith.core.rules;

import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code require}.
 *
 * @param keys each must be there, with a value in which its pattern is found
 * @param message for whoever fails them, or empty
 */
public record Constraints(
        @Nullable TextPattern name,
        Map<Key, TextPattern> keys,
        boolean parent,
        boolean row,
        String message,
        List<Validation> validations) {
    /** The message is empty if it has none. */
    public record Validation(Expression expression, String message) {
        public String describe(Expression.Outcome outcome) {
            return (message.isEmpty() ? expression + " must be true" : message)
                    + (outcome.hasFailed() ? " (the expression failed: " + outcome.error() + ")" : "");
        }
    }

    private static final int MAX_MESSAGE = 500;

    static final Schema SCHEMA = Schema.object(
                    "What a matching namespace must be like, as all rules leave it. A create that fails is refused, and so is an update that fails something new.")
            .with("name", Schema.text("An RE2 pattern that must be found in its name."))
            .with("labels", Schema.textMap("Labels that it must have, each with an RE2 pattern for the value."))
            .with(
                    "annotations",
                    Schema.textMap("Annotations that it must have, each with an RE2 pattern for the value."))
            .with("parent", Schema.flag("Whether it must be in a tree."))
            .with("row", Schema.flag("Whether the lookup must have a row for it."))
            .with(
                    "validations",
                    Schema.list(
                            "CEL expressions that must be true. One that uses old or request judges only requests.",
                            Schema.object("")
                                    .requiring("expression")
                                    .with(
                                            "expression",
                                            Schema.text(
                                                    "It may also use old.labels, old.annotations, request.user, request.groups, request.operation and request.isAdministrator."))
                                    .with("message", Schema.text("What the requester is told."))))
            .with("message", Schema.text("Added to each refusal, such as where to find help."));

    static @Nullable Constraints parse(Field require, SpecReader rule) {
        Map<Key, TextPattern> keys = new TreeMap<>();
        KeySyntax.eachKey(require, (key, entry) -> {
            if (key.name().startsWith("nsmith.dev/")) {
                entry.error("this key belongs to nsmith; drop it");
            }
            PatternParser.one(entry.required("give a pattern, such as .+ for any value"), false)
                    .ifPresent(pattern -> keys.put(key, pattern));
        });
        List<Validation> validations = new ArrayList<>();
        for (Field item : require.get("validations").items()) {
            rule.templates()
                    .expression(item.get("expression").required("write what must be true"), Expression.Use.VALIDATION)
                    .ifPresent(expression -> validations.add(new Validation(expression, message(item.get("message")))));
        }
        Constraints constraints = new Constraints(
                PatternParser.one(require.get("name"), true).orElse(null),
                Collections.unmodifiableMap(keys),
                require.get("parent").flag(false),
                require.get("row").flag(false),
                message(require.get("message")),
                List.copyOf(validations));
        if (constraints.row && !rule.spec.get("lookup").json().isObject()) {
            require.get("row").error("needs spec.lookup");
        }
        return require.json().isObject() ? constraints : null;
    }

    private static String message(Field field) {
        String message = field.text().orElse("").strip();
        if (message.length() > MAX_MESSAGE) {
            field.error("is over the limit of " + MAX_MESSAGE + " characters; link to the rest");
        }
        return message;
    }
}
