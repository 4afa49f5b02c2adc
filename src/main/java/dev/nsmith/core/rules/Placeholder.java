package dev.nsmith.core.rules;

import dev.nsmith.kube.model.Key;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One placeholder in a value.
 *
 * @param argument what follows its type: a group, a key or a column. Empty for the others
 */
public record Placeholder(
        Type type, String argument, @Nullable Expression expression) {
    public static final Placeholder USER = new Placeholder(Type.USER, "");

    /** But for the last, each is also the name of a variable. */
    public enum Type {
        NAME(""),
        PARENT(""),
        USER(""),
        MATCH(".GROUP"),
        LABELS(".KEY"),
        ANNOTATIONS(".KEY"),
        PARENT_LABELS(".KEY"),
        PARENT_ANNOTATIONS(".KEY"),
        ROW(".COLUMN"),
        EXPRESSION("");

        private static final List<Type> VARIABLES = List.copyOf(EnumSet.range(NAME, ROW));
        private static final Map<String, Type> BY_NAME =
                Stream.of(values()).collect(Collectors.toMap(Type::toString, type -> type));

        private final String argument;

        Type(String argument) {
            this.argument = argument;
        }

        public static Optional<Type> ofVariable(String name) {
            return Optional.ofNullable(BY_NAME.get(name));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '.');
        }
    }

    public Placeholder(Type type, String argument) {
        this(type, argument, null);
    }

    /** Reads what stands between the braces, if that is a variable with the argument that it needs. */
    static Optional<Placeholder> parse(String inside) {
        return Type.VARIABLES.stream()
                .filter(type ->
                        type.argument.isEmpty() ? inside.equals(type.toString()) : inside.startsWith(type + "."))
                .findFirst()
                .map(type ->
                        new Placeholder(type, type.argument.isEmpty() ? "" : inside.substring((type + ".").length())));
    }

    /** Each that {@link #parse} takes, as in <code>${labels.KEY}</code>. */
    static List<String> forms() {
        return Type.VARIABLES.stream()
                .map(type -> "${" + type + type.argument + "}")
                .toList();
    }

    /** Whether its value may be a tenant's choice, or is computed. */
    public boolean readsAKey() {
        return List.of(Type.LABELS, Type.ANNOTATIONS, Type.PARENT_LABELS, Type.PARENT_ANNOTATIONS, Type.EXPRESSION)
                .contains(type);
    }

    /** For the types that read a label or an annotation. */
    public Key key() {
        return type == Type.LABELS || type == Type.PARENT_LABELS ? Key.label(argument) : Key.annotation(argument);
    }

    @Override
    public String toString() {
        return "${" + (expression != null ? expression : type + (argument.isEmpty() ? "" : "." + argument)) + "}";
    }
}
