package dev.nsmith.feature.children;

import dev.nsmith.core.rules.Field;
import dev.nsmith.core.rules.KeySyntax;
import dev.nsmith.core.rules.KeysParser;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.core.rules.SpecReader;
import dev.nsmith.core.rules.Template;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code children}.
 *
 * @param max of all descendants together
 * @param allowedKeys a name that ends in {@code *} is a prefix
 * @param maxTtl empty for no limit
 */
public record ChildLimits(Template prefix, int max, List<Key> allowedKeys, String maxTtl) {
    static final Template OWN_NAME =
            new Template(List.of("", "-"), List.of(new Placeholder(Placeholder.Type.NAME, "")));

    public static final RuleField<ChildLimits> FIELD = new RuleField<>(
            "children",
            Schema.object("Lets a matching namespace have ChildNamespaces. It needs the feature children.")
                    .with("prefix", Schema.text("What each child's name must start with. The default is ${name}-."))
                    .with(
                            "max",
                            Schema.integer("How many namespaces may lie below it, at any depth. The default is 100."))
                    .with(
                            "maxTtl",
                            Schema.text(
                                    "Each ChildNamespace must have a ttl that ends within this time of when it is written, as in 7d."))
                    .with(
                            "allowLabels",
                            Schema.texts(
                                    "The labels that a ChildNamespace may set. A trailing * matches keys by prefix."))
                    .with(
                            "allowAnnotations",
                            Schema.texts(
                                    "The annotations that a ChildNamespace may set. A trailing * matches keys by prefix.")),
            ChildLimits::parse);

    private static @Nullable ChildLimits parse(Field field, SpecReader rule) {
        if (!field.json().isObject()) {
            return null;
        }
        Field written = field.get("prefix");
        Template prefix = rule.templates().parse(written).orElse(OWN_NAME);
        if (!Syntax.isNamespaceName(KeySyntax.sample(prefix) + "x")) {
            written.error("cannot start a namespace's name; use a-z, 0-9 and -");
        }
        if ("".equals(written.json().textValue())) {
            written.warn(
                    "is empty, so tenants choose any name, and with it the rules that match and a label NAME=true");
        }
        int max = field.get("max").integer(100);
        if (max < 0) {
            field.get("max").error("cannot be negative");
        }
        String maxTtl = field.get("maxTtl").text(ChildLimits::isTime, "is not a time; write it like 72h, 7d or 1h30m");
        List<Key> allowed = new ArrayList<>();
        addKeys(field.get("allowLabels"), Key.Section.LABEL, allowed);
        addKeys(field.get("allowAnnotations"), Key.Section.ANNOTATION, allowed);
        return new ChildLimits(prefix, max, List.copyOf(allowed), maxTtl);
    }

    boolean allows(Key key) {
        return allowedKeys.stream().anyMatch(entry -> Rule.covers(entry, key));
    }

    private static boolean isTime(String text) {
        return text.length() <= 32 && text.matches("(\\d{1,6}[dhms])+") && text.matches(".*[1-9].*");
    }

    private static void addKeys(Field list, Key.Section section, List<Key> keys) {
        for (Field item : list.items()) {
            item.text().map(name -> new Key(section, name)).ifPresent(key -> {
                KeysParser.checkName(key, true, item);
                keys.add(key);
            });
        }
    }
}
