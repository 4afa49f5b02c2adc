package dev.nsmith.feature.pullsecrets;

import dev.nsmith.core.rules.Field;
import dev.nsmith.core.rules.PatternParser;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.core.rules.TextPattern;
import dev.nsmith.kube.model.Syntax;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code pullSecrets}.
 *
 * @param serviceAccounts empty for all
 */
record WantedSecrets(List<String> names, List<TextPattern> serviceAccounts) {
    private static final int MAX_NAMES = 20;

    static final RuleField<WantedSecrets> FIELD = new RuleField<>(
            "pullSecrets",
            Schema.object(
                            "Image pull secrets to add to the namespace's ServiceAccounts. It needs the feature pull-secrets.")
                    .requiring("names")
                    .with("names", Schema.texts("The Secrets' names."))
                    .with(
                            "serviceAccounts",
                            Schema.texts(
                                    "RE2 patterns, of which one must be found in an account's name. The default is all.")),
            (field, rule) -> parse(field));

    private static @Nullable WantedSecrets parse(Field field) {
        if (!field.json().isObject()) {
            return null;
        }
        Field names = field.get("names").required("list the Secrets to add");
        Field accounts = field.get("serviceAccounts");
        if (names.json().isArray() && (names.json().isEmpty() || names.json().size() > MAX_NAMES)) {
            names.error("must list from 1 to " + MAX_NAMES + " Secrets");
        }
        accounts.notEmpty("all or none; list a pattern, or drop the field for all");
        Set<String> valid = new LinkedHashSet<>();
        for (Field item : names.items()) {
            item.text()
                    .filter(valid::add)
                    .filter(name -> !Syntax.isSubdomain(name))
                    .ifPresent(name -> item.refuse("is not a Secret's name"));
        }
        return new WantedSecrets(List.copyOf(valid), PatternParser.parse(accounts, false));
    }

    /** An account whose name is still to be generated matches no pattern. */
    boolean isFor(String account) {
        return serviceAccounts.isEmpty()
                || (!account.isEmpty() && serviceAccounts.stream().anyMatch(pattern -> pattern.matches(account)));
    }
}
