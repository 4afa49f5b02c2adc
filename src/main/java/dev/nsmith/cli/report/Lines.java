package dev.nsmith.cli.report;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The lines of a plan. */
final class Lines {
    private static final int NAMES_SHOWN = 6;

    private Lines() {}

    static List<String> of(NamespaceResult result) {
        List<String> lines = new ArrayList<>();
        result.keyChanges().forEach(change -> lines.add(of(change)));
        for (ObjectChange change : result.objects()) {
            lines.add(ChangeType.of(change).sign + " " + change.kind().name() + " " + change.name() + "  ("
                    + change.source() + ")");
            change.fields().forEach(field -> lines.add(of(field)));
        }
        return lines.isEmpty() && result.hasChanges()
                ? List.of("~ " + Keys.RECORD + "  (only nsmith's record changes)")
                : lines;
    }

    private static String of(Change change) {
        String values = Stream.of(change.from(), change.to())
                .filter(Objects::nonNull)
                .map(Text::quote)
                .collect(Collectors.joining(" -> "));
        return ChangeType.of(change).sign + " " + change.key() + " = " + values + "  ("
                + change.reason().describe() + ")";
    }

    private static String of(ObjectChange.FieldChange field) {
        // A list is shown whole, since its one changed entry may be the last. A long text starts near its first change.
        int same = Arrays.mismatch(
                field.from().asText().toCharArray(), field.to().asText().toCharArray());
        int skip = same > 150 ? same - 40 : 0;
        String opening = skip > 0 ? "\"..." : "\"";
        String values = Stream.of(field.from(), field.to())
                .filter(value -> !value.isMissingNode())
                .map(value -> value.isTextual()
                        ? opening + Text.shorten(value.asText().substring(skip), 200) + '"'
                        : value.toString())
                .collect(Collectors.joining(" -> "));
        return "    " + ChangeType.of(field).sign + " " + field.name() + " = " + values;
    }

    /** Equal for namespaces whose changes differ only in values, or in the names that come from their own. */
    static List<String> shape(NamespaceResult result) {
        List<String> shape = new ArrayList<>();
        for (Change change : result.keyChanges()) {
            Write reason = change.reason();
            shape.add(ChangeType.of(change).sign + (reason.owner().isRule() ? change.key() : "") + reason.describe());
        }
        for (ObjectChange change : result.objects()) {
            shape.add(ChangeType.of(change).sign + change.kind() + change.source());
            change.fields().forEach(field -> shape.add(ChangeType.of(field).sign + field.path()));
        }
        return shape;
    }

    /** Without {@code all}, the first few and a count. */
    static String names(List<String> names, boolean all) {
        return all || names.size() <= NAMES_SHOWN
                ? String.join(", ", names)
                : String.join(", ", names.subList(0, NAMES_SHOWN)) + " and " + (names.size() - NAMES_SHOWN) + " more";
    }
}
