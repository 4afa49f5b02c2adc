package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.kube.model.Text;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A CEL expression that has been checked. Nothing here loads the library, which only a rule with an expression needs.
 *
 * @param variables those that it reads, such as {@code parent.labels}
 */
public record Expression(String source, Set<String> variables, Program program) {
    public static final String TOO_COSTLY = "it is over the limit of cost";

    /** Where it stands, which decides its variables and what it may give. */
    public enum Use {
        TEXT,
        VALUE,
        CONDITION,
        VALIDATION
    }

    /** Gives a variable's value as text, a boolean, a list or a map, or null if it has none. */
    public interface Variables {
        @Nullable
        Object get(String name);
    }

    public interface Program {
        Outcome run(Variables variables);
    }

    /** The value is a missing node exactly when there is an error. */
    public record Outcome(JsonNode value, String error) {
        public static Outcome failed(String why) {
            return new Outcome(MissingNode.getInstance(), why);
        }

        public boolean isTrue() {
            return value.booleanValue();
        }

        public boolean hasFailed() {
            return value.isMissingNode();
        }
    }

    public boolean readsTheRequest() {
        return variables.stream().anyMatch(name -> name.startsWith("old.") || name.startsWith("request."));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Expression same && source.equals(same.source);
    }

    @Override
    public int hashCode() {
        return source.hashCode();
    }

    @Override
    public String toString() {
        return Text.printable(Text.shorten(source.strip().replaceAll("\\s+", " "), 120));
    }
}
