package dev.nsmith.core.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.nsmith.core.rules.Requirement.Operator;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Terms that must all hold. With none, it selects everything. */
public record LabelSelector(List<Requirement> terms) {
    public static final LabelSelector ALL = new LabelSelector(List.of());

    private static final Pattern TERM =
            Pattern.compile("\\s*(?P<not>!\\s*)?(?P<key>[-\\w./]+)(?:\\s*(?P<sign>==?|!=|<|>)\\s*(?P<value>[-\\w.]*)"
                    + "|\\s+(?P<set>in|notin)\\s*\\((?P<values>[-\\w.,\\s]*)\\))?\\s*(?:,|$)");

    public static LabelSelector of(String label, String value) {
        return new LabelSelector(List.of(new Requirement(Key.label(label), Operator.IN, List.of(value))));
    }

    /** The type of a field that selects namespaces or objects, whichever the noun says. */
    public static Schema schema(String noun, String description) {
        Schema requirement = Schema.object("")
                .requiring("key", "operator")
                .with("key", Schema.text("The label to look at."))
                .with(
                        "operator",
                        Schema.text("How the label is compared. NotIn also holds where the label is absent.")
                                .and("enum", MatchParser.OPERATORS))
                .with("values", Schema.texts("At least one for In and NotIn; none for Exists and DoesNotExist."));
        return Schema.object(description)
                .and("x-kubernetes-map-type", "atomic")
                .with(
                        "matchLabels",
                        Schema.textMap("Labels that the " + noun + " must have, with exactly these values."))
                .with("matchExpressions", Schema.list("Requirements that must all hold.", requirement));
    }

    /** Reads what {@code kubectl --selector} takes. Empty if it would refuse the text. */
    public static Optional<LabelSelector> parse(String text) {
        List<Requirement> terms = new ArrayList<>();
        Matcher term = TERM.matcher(text);
        for (int at = 0; at < text.length() && !text.isBlank(); at = term.end()) {
            Requirement next = term.find(at) && term.start() == at ? requirement(term) : null;
            if (next == null
                    || !Syntax.isKey(next.key())
                    || !next.values().stream().allMatch(Syntax::isLabelValue)) {
                return Optional.empty();
            }
            terms.add(next);
        }
        return text.strip().endsWith(",") ? Optional.empty() : Optional.of(new LabelSelector(terms));
    }

    public boolean matches(Function<Key, @Nullable String> labels) {
        return terms.stream().allMatch(term -> term.accepts(labels.apply(term.key())));
    }

    @Override
    public String toString() {
        return terms.stream().map(Requirement::toString).collect(Collectors.joining(","));
    }

    private static @Nullable Requirement requirement(Matcher term) {
        Key key = Key.label(term.group("key"));
        boolean negated = term.group("not") != null;
        boolean signed = term.group("sign") != null;
        String word = term.group(signed ? "sign" : "set");
        if (word == null) {
            return new Requirement(key, negated ? Operator.DOES_NOT_EXIST : Operator.EXISTS, List.of());
        }
        List<String> values = Stream.of(term.group(signed ? "value" : "values").split(",", -1))
                .map(String::strip)
                .toList();
        Operator operator = switch (word) {
            case "<" -> Operator.LESS_THAN;
            case ">" -> Operator.GREATER_THAN;
            case "!=", "notin" -> Operator.NOT_IN;
            default -> Operator.IN;
        };
        boolean lacksNumber = word.matches("[<>]") && !Requirement.isNumber(values.get(0));
        return negated || lacksNumber ? null : new Requirement(key, operator, values);
    }
}
