package dev.nsmith.core.rules;

import dev.nsmith.kube.model.Syntax;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule's table: for each value of the key, the cells of a row by column. A cell is a text, or a list of them.
 *
 * @param rows sorted, like each row
 * @param fallback the row for a key that has none
 * @param table the rule whose rows these are, or empty for its own
 */
public record Lookup(
        Template key,
        Map<String, Map<String, Object>> rows,
        @Nullable Map<String, Object> fallback,
        String table) {
    private static final Schema CELL = Schema.any("A text, or a list of texts.");

    static final Schema SCHEMA = Schema.object("A table, whose cells the rule's values name as ${row.COLUMN}.")
            .requiring("key")
            .with("key", Schema.text("Chooses the row, as in ${match.team}."))
            .with("rows", Schema.map("For each value of the key, its cells by column.", Schema.map("", CELL)))
            .with("default", Schema.map("The row for a key that has none. It does not satisfy require.row.", CELL))
            .with(
                    "table",
                    Schema.text(
                            "The name of another rule, whose rows and default are used in place of this one's own."));

    static @Nullable Lookup parse(Field lookup, SpecReader rule) {
        if (!lookup.json().isObject()) {
            return null;
        }
        TemplateParser templates = rule.templates(Columns.UNKNOWN);
        Optional<Template> key = templates.parse(lookup.get("key").required("write it like ${match.team}"));
        // All that is found so far is in the key, since every other value waits for the lookup's columns.
        if (templates.found().contains(Placeholder.Type.ROW)) {
            lookup.get("key").error("cannot read row, since what a lookup finds cannot be part of its key");
        }
        Field table = lookup.get("table");
        if (!table.isPresent()) {
            lookup.get("rows").required("map each value of the key to its columns, or name another rule as table");
        } else if (lookup.get("rows").isPresent() || lookup.get("default").isPresent()) {
            table.error("takes the place of rows and default; keep one or the other");
        }
        table.text(Syntax::isSubdomain, "is not a rule's name");
        Map<String, Boolean> lists = new HashMap<>();
        Map<String, Map<String, Object>> rows = new TreeMap<>();
        lookup.get("rows")
                .entries()
                .forEach(row -> rows.put(row.name(), cells(row.required("write {} for a row with no cells"), lists)));
        return new Lookup(
                key.orElse(Template.literal("")),
                Collections.unmodifiableMap(rows),
                lookup.get("default").isPresent() ? cells(lookup.get("default"), lists) : null,
                table.json().asText(""));
    }

    private static Map<String, Object> cells(Field row, Map<String, Boolean> lists) {
        Map<String, Object> cells = new TreeMap<>();
        for (Field cell : row.entries()) {
            boolean isList = cell.required("write \"\" for an empty value, or drop the cell")
                    .json()
                    .isArray();
            if (cell.isPresent() && lists.computeIfAbsent(cell.name(), column -> isList) != isList) {
                cell.error("is " + (isList ? "a list, but text" : "text, but a list")
                        + " in an earlier row; make them the same");
            }
            if (isList) {
                cells.put(cell.name(), cell.texts());
            } else {
                cell.text().ifPresent(text -> cells.put(cell.name(), text));
            }
        }
        return Collections.unmodifiableMap(cells);
    }

    Lookup withRowsOf(Lookup other) {
        return new Lookup(key, other.rows, other.fallback, table);
    }

    /** By name, whether that column holds lists. */
    Map<String, Boolean> columns() {
        Map<String, Boolean> columns = new TreeMap<>();
        sample().forEach((column, cell) -> columns.put(column, cell instanceof List));
        return columns;
    }

    /** The first cell of each column, which makes a better sample than any made-up one. */
    public Map<String, Object> sample() {
        Map<String, Object> row = new TreeMap<>();
        Stream.concat(rows.values().stream(), Stream.ofNullable(fallback))
                .forEach(cells -> cells.forEach(row::putIfAbsent));
        return row;
    }
}
