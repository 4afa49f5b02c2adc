package dev.nsmith.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.nsmith.rules.Deckhouse;
import dev.nsmith.rules.FieldPath;
import dev.nsmith.util.Json;
import java.util.Locale;
import java.util.Set;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Decides by its place whether an unquoted {@code 1.10} or {@code no} is text as typed, or a number or boolean. */
final class Scalars {
    private static final FieldPath SPEC = FieldPath.ROOT.field("spec");
    private static final FieldPath RESOURCES = SPEC.field("resources");
    private static final Set<FieldPath> NOT_TEXT = Set.of(
            SPEC.field("priority"),
            SPEC.field("adopt"),
            SPEC.field("prune"),
            SPEC.field("enabled"),
            FieldPath.ROOT.field(Deckhouse.SETTINGS_KEY + "Enabled"));
    private static final Set<String> TRUE = Set.of("true", "yes", "on");

    private Scalars() {}

    static JsonNode value(ScalarNode scalar, FieldPath path) {
        Tag tag = scalar.getTag();
        String text = scalar.getValue();
        if (tag.equals(Tag.NULL)) {
            return NullNode.getInstance();
        }
        if (tag.equals(Tag.STR) || isText(path)) {
            return TextNode.valueOf(text);
        }
        if (tag.equals(Tag.BOOL)) {
            return BooleanNode.valueOf(TRUE.contains(text.toLowerCase(Locale.ROOT)));
        }
        try {
            // Through JSON text, so that the node has the type that the same number gets from the API server.
            return tag.equals(Tag.INT)
                    ? Json.parse(Long.decode(text.replace("_", "")).toString())
                    : fraction(Double.parseDouble(text.replace("_", "")), text);
        } catch (NumberFormatException e) {
            // A date, 12:30 and the like are text to kubectl too.
            return TextNode.valueOf(text);
        }
    }

    private static JsonNode fraction(double number, String text) {
        if (!Double.isFinite(number)) {
            return TextNode.valueOf(text);
        }
        // kubectl sends 2.0 and 1e3 as whole numbers.
        boolean whole = number == Math.rint(number) && Math.abs(number) < 1e15;
        return whole ? Json.parse(Long.toString((long) number)) : DoubleNode.valueOf(number);
    }

    /** Nearly every field of a rule or a Namespace is text. In a rule's resources, only some are known to be. */
    private static boolean isText(FieldPath path) {
        if (!path.isWithin(RESOURCES)) {
            return !NOT_TEXT.contains(path);
        }
        FieldPath holder = path.up();
        return switch (holder.name()) {
            case "labels", "annotations" -> holder.up().name().equals("metadata");
            case "metadata" -> path.name().equals("name");
            case "matchLabels" -> true;
            case "values" -> holder.up().up().name().equals("matchExpressions");
            default -> false;
        };
    }
}
