package dev.nsmith.feature.copies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.rules.LabelSelector;
import dev.nsmith.feature.hierarchy.DerivedKeys;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The descendants to which HNC's annotations on a source narrow it.
 *
 * @param all null for no descendant
 * @param unreadable the annotation that cannot be read, or empty. Who should have a copy is then not known
 */
record HncSelectors(@Nullable List<LabelSelector> all, String unreadable) {
    static final String INHERITED_FROM = "hnc.x-k8s.io/inherited-from";

    static final HncSelectors NONE = new HncSelectors(List.of(), "");

    private static final String PREFIX = "propagate.hnc.x-k8s.io/";
    private static final int MAX_LENGTH = 2000;

    /** As Go's ParseBool has them. */
    private static final String TRUE = "1|t|T|true|TRUE|True";

    private static final String FALSE = "|0|f|F|false|FALSE|False";

    static HncSelectors on(JsonNode object) {
        UnaryOperator<String> value =
                name -> object.at("/metadata/annotations").path(PREFIX + name).asText("");
        if (value.apply("none").matches(TRUE)) {
            return new HncSelectors(null, "");
        }
        for (String flag : List.of("none", "all")) {
            if (!value.apply(flag).matches(TRUE + "|" + FALSE)) {
                return new HncSelectors(null, PREFIX + flag);
            }
        }
        List<LabelSelector> selectors = new ArrayList<>();
        int length = 0;
        for (String name : List.of("select", "treeSelect")) {
            String text = value.apply(name);
            length += text.length();
            Function<String, Optional<LabelSelector>> parser =
                    name.equals("select") ? LabelSelector::parse : HncSelectors::subtrees;
            Optional<LabelSelector> parsed = length > MAX_LENGTH ? Optional.empty() : parser.apply(text);
            if (parsed.isEmpty()) {
                return new HncSelectors(null, PREFIX + name);
            }
            selectors.add(parsed.get());
        }
        return new HncSelectors(selectors, "");
    }

    /** What cannot be read may include any namespace. */
    boolean mayInclude(Namespace target, Position position) {
        return !unreadable.isEmpty()
                || (all != null
                        && all.stream().allMatch(each -> each.matches(label -> valueOf(label, target, position))));
    }

    /** HNC's tree labels are worked out from the position, so they need not be there, and cannot be forged. */
    private static @Nullable String valueOf(Key label, Namespace target, Position position) {
        if (!DerivedKeys.isHncTreeLabel(label)) {
            return target.get(label);
        }
        String name = label.name().substring(0, label.name().length() - DerivedKeys.HNC_TREE_SUFFIX.length());
        int depth = position.ancestors().indexOf(name) + 1;
        return depth > 0 || name.equals(target.name()) ? String.valueOf(depth) : null;
    }

    private static Optional<LabelSelector> subtrees(String text) {
        List<String> names = text.isBlank()
                ? List.of()
                : Stream.of(text.split(",", -1)).map(String::strip).toList();
        return names.stream().filter(name -> !name.startsWith("!")).count() > 1
                        || !names.stream().allMatch(name -> Syntax.isNamespaceName(name.replaceFirst("^!", "")))
                ? Optional.empty()
                : LabelSelector.parse(names.stream()
                        .map(name -> name + DerivedKeys.HNC_TREE_SUFFIX)
                        .collect(Collectors.joining(",")));
    }
}
