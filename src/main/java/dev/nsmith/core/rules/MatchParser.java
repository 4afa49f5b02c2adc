package dev.nsmith.core.rules;

import dev.nsmith.core.rules.Requirement.Operator;
import dev.nsmith.kube.model.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the fields of a spec that say which namespaces it is for. */
public final class MatchParser {
    static final List<String> OPERATORS = List.of("In", "NotIn", "Exists", "DoesNotExist");

    private MatchParser() {}

    static List<TextPattern> includeNames(Field include, SpecReader rule) {
        include.notEmpty("every name or none; list a pattern, such as \".*\" for all");
        if (rule.spec.json().isObject()
                && Stream.of("includeNames", "selector", "includeCreators", "when")
                        .noneMatch(name -> rule.spec.get(name).isPresent())) {
            rule.spec.error("needs includeNames or selector; selector: {} matches every namespace");
        }
        return PatternParser.parse(include, true);
    }

    public static List<Requirement> requirements(Field selector) {
        List<Requirement> requirements = new ArrayList<>();
        for (Field label : selector.get("matchLabels").entries()) {
            label.required("write \"\" for an empty value, or use matchExpressions with Exists or DoesNotExist");
            requirements.add(new Requirement(
                    key(label.name(), label), Operator.IN, value(label).toList()));
        }
        for (Field expression : selector.get("matchExpressions").items()) {
            requirement(expression).ifPresent(requirements::add);
        }
        return List.copyOf(requirements);
    }

    private static Optional<Requirement> requirement(Field expression) {
        if (!expression.json().isObject()) {
            return Optional.empty();
        }
        Field keyField = expression.get("key").required("name a label");
        Optional<Key> key = keyField.text().map(name -> key(name, keyField));
        Field list = expression.get("values");
        List<String> values = list.items().stream().flatMap(MatchParser::value).toList();
        return operator(expression.get("operator")).flatMap(operator -> {
            boolean compares = operator == Operator.IN || operator == Operator.NOT_IN;
            if (compares && list.json().isEmpty() && (list.json().isArray() || !list.isPresent())) {
                list.error("In and NotIn need at least one value");
            } else if (!compares && !values.isEmpty()) {
                list.error("Exists and DoesNotExist take no values; drop them, or use In or NotIn");
            }
            return key.map(label -> new Requirement(label, operator, values));
        });
    }

    private static Optional<Operator> operator(Field field) {
        return field.required("use one of " + String.join(", ", OPERATORS))
                .oneOf(OPERATORS)
                .map(known -> switch (known) {
                    case "In" -> Operator.IN;
                    case "NotIn" -> Operator.NOT_IN;
                    case "Exists" -> Operator.EXISTS;
                    default -> Operator.DOES_NOT_EXIST;
                });
    }

    private static Key key(String name, Field field) {
        Key key = Key.label(name);
        KeySyntax.checkKey(key, field);
        return key;
    }

    private static Stream<String> value(Field field) {
        Optional<String> value = field.text();
        value.ifPresent(text -> KeySyntax.checkLabelValue(Template.literal(text), field));
        return value.stream();
    }
}
