package dev.nsmith.core.rules;

import dev.nsmith.kube.model.Spelling;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a rule may ask of its lookup's row.
 *
 * @param known by name, whether that column holds lists. Null until another rule's table is found
 */
record Columns(@Nullable Map<String, Boolean> known) {
    static final Columns NONE = new Columns(Map.of());
    static final Columns UNKNOWN = new Columns(null);

    /** Notes an error if there is no such column. */
    void use(String column, String typed, Field field) {
        if (known != null && !known.containsKey(column)) {
            field.error(Text.quote(typed)
                    + (known.isEmpty()
                            ? " needs spec.lookup with rows"
                            : " names a column that no row has; "
                                    + Spelling.advise(column, List.copyOf(known.keySet()))));
        }
    }

    boolean holdsLists(String column) {
        return known != null && known.getOrDefault(column, false);
    }
}
