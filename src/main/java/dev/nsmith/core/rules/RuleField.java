package dev.nsmith.core.rules;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one declaration of a field of a rule's {@code spec}. Each is a constant, and equals only itself. */
public final class RuleField<T> {
    public interface Parser<T> {
        /** Also called for a field that is absent. Null if the rule has no value. Faults are noted on the field. */
        @Nullable
        T parse(Field field, SpecReader rule);
    }

    final String name;
    final Schema schema;
    final Parser<T> parser;

    public RuleField(String name, Schema schema, Parser<T> parser) {
        this.name = name;
        this.schema = schema;
        this.parser = parser;
    }

    public FieldPath path() {
        return FieldPath.ROOT.field("spec").field(name);
    }

    /** A map of values holds, for each field, only what that field's parser gave. */
    @SuppressWarnings("unchecked")
    @Nullable
    T in(Map<RuleField<?>, Object> values) {
        return (T) values.get(this);
    }
}
