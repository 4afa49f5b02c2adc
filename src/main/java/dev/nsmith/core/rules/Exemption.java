package dev.nsmith.core.rules;

import dev.nsmith.kube.model.Syntax;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of a rule's {@code exceptions}.
 *
 * @param until null if it has no end
 */
public record Exemption(Set<String> names, @Nullable Instant until, String reason) implements Match.Mismatch {
    static final Schema SCHEMA = Schema.list(
            "Namespaces that are taken out of the rule, by their whole name.",
            Schema.object("")
                    .requiring("names", "reason")
                    .with("names", Schema.texts("The namespaces' names. They are no patterns."))
                    .with(
                            "until",
                            Schema.text(
                                            "When the rule applies to them again, as in 2027-01-31T00:00:00Z. By default never.")
                                    .and("format", "date-time"))
                    .with("reason", Schema.text("Why, such as a ticket's number.")));

    private static final int MAX_REASON = 500;

    static List<Exemption> parse(Field list) {
        return list.items().stream().map(Exemption::of).toList();
    }

    private static Exemption of(Field item) {
        Set<String> names = new HashSet<>();
        for (Field name : item.get("names").required("list the namespaces").items()) {
            names.add(name.text(
                    Syntax::isNamespaceName,
                    "is not a namespace name; an exception takes whole names, and no patterns"));
        }
        Field reason = item.get("reason").required("say why, such as with a ticket's number");
        reason.text()
                .filter(text -> text.isBlank() || text.length() > MAX_REASON)
                .ifPresent(text -> reason.error("must have from 1 to " + MAX_REASON + " characters"));
        return new Exemption(
                names, item.get("until").instant(), reason.json().asText().strip());
    }

    /** Of those that hold for a namespace then, the one that ends last. */
    public static @Nullable Exemption among(List<Exemption> all, String namespace, Instant now) {
        return all.isEmpty()
                ? null
                : all.stream()
                        .filter(each -> each.names.contains(namespace) && now.isBefore(each.end()))
                        .max(Comparator.comparing(Exemption::end))
                        .orElse(null);
    }

    public Instant end() {
        return Objects.requireNonNullElse(until, Instant.MAX);
    }

    @Override
    public String describe() {
        return "it has an exception" + (until == null ? "" : " until " + until) + ": " + reason;
    }
}
