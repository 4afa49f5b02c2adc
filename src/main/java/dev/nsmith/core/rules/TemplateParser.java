package dev.nsmith.core.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.nsmith.core.model.Keys;
import dev.nsmith.kube.model.Spelling;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Finds the placeholders in the values of one rule.
 *
 * @param isCaptured whether an include pattern has a group of that name
 * @param columns those of the rule's lookup
 * @param found gathers the type of each placeholder
 */
public record TemplateParser(Predicate<String> isCaptured, Columns columns, Set<Placeholder.Type> found) {
    private static final String OPEN = "${";
    private static final String ESCAPED_OPEN = "$${";
    private static final String ROW = "row.";
    /** What is no more than a name is a placeholder, or a slip in one. Anything else is an expression. */
    private static final Pattern BARE = Pattern.compile("[\\w./-]*");

    private static final Pattern TOKEN =
            Pattern.compile("[{}]|[rR]'[^']*'|[rR]\"[^\"]*\"|'(?:\\\\.|[^'\\\\])*'|\"(?:\\\\.|[^\"\\\\])*\"");

    /** A pasted shell script has the same mistake on every line. */
    private static final int MAX_ERRORS_PER_VALUE = 10;

    /** The template that stands for exactly this text. */
    static String escape(String text) {
        return text.replace(OPEN, ESCAPED_OPEN);
    }

    /** Empty if the field is absent or wrong. */
    public Optional<Template> parse(Field field) {
        return parse(field, false);
    }

    /** For a field that holds nothing but an expression. */
    Optional<Expression> expression(Field field, Expression.Use use) {
        if (field.json().asText().strip().startsWith(OPEN)) {
            field.error("is an expression already, so drop the ${ and } around it");
            return Optional.empty();
        }
        return field.text().flatMap(source -> compile(source, use, field));
    }

    /** With {@code typed}, a placeholder that is the whole value may give a number, a list or a map. */
    Optional<Template> parse(Field field, boolean typed) {
        int errorsBefore = field.errors().size();
        return field.text()
                .map(text -> split(text, field, typed))
                .filter(template -> field.errors().size() == errorsBefore);
    }

    private Template split(String text, Field field, boolean typed) {
        List<String> literals = new ArrayList<>();
        List<Placeholder> placeholders = new ArrayList<>();
        StringBuilder literal = new StringBuilder();
        int at = 0;
        int tooManyErrors = field.errors().size() + MAX_ERRORS_PER_VALUE;
        while (at < text.length() && field.errors().size() < tooManyErrors) {
            if (text.startsWith(ESCAPED_OPEN, at)) {
                literal.append(OPEN);
                at += ESCAPED_OPEN.length();
            } else if (text.startsWith(OPEN, at)) {
                int close = closingBrace(text, at + OPEN.length());
                if (close < 0) {
                    field.error(Text.quote(text.substring(at)) + " lacks its closing }; a literal ${ is written $${");
                    break;
                }
                boolean whole = typed && at == 0 && close == text.length() - 1;
                placeholder(text.substring(at + OPEN.length(), close), field, whole)
                        .ifPresent(placeholders::add);
                literals.add(literal.toString());
                literal.setLength(0);
                at = close + 1;
            } else {
                literal.append(text.charAt(at++));
            }
        }
        literals.add(literal.toString());
        placeholders.forEach(placeholder -> found.add(placeholder.type()));
        return new Template(List.copyOf(literals), List.copyOf(placeholders));
    }

    /** Braces and quotes inside an expression are its own. A column's name may hold either, and ends at the first brace. */
    private int closingBrace(String text, int start) {
        int first = text.indexOf('}', start);
        if (first < 0 || isColumn(text.substring(start, first))) {
            return first;
        }
        int depth = 0;
        for (Matcher token = TOKEN.matcher(
                        text.substring(start, Math.min(text.length(), start + 2 * CelCompiler.MAX_LENGTH)));
                token.find(); ) {
            depth += token.group().equals("{") ? 1 : token.group().equals("}") ? -1 : 0;
            if (depth < 0) {
                return start + token.start();
            }
        }
        return -1;
    }

    private boolean isColumn(String inside) {
        return inside.startsWith(ROW)
                && columns.known() != null
                && columns.known().containsKey(inside.substring(ROW.length()));
    }

    void checkGroup(String group, String typed, Field field) {
        if (!isCaptured.test(group)) {
            field.error("no pattern in includeNames captures " + Text.quote(typed) + "; add a group like (?P<"
                    + (group.matches("[A-Za-z]\\w{0,40}") ? group : "NAME") + ">[a-z0-9]+)");
        }
    }

    private Optional<Expression> compile(String source, Expression.Use use, Field field) {
        Optional<Expression> expression = CelCompiler.compile(source, use, field, this);
        expression.ifPresent(compiled -> compiled.variables()
                .forEach(name -> Placeholder.Type.ofVariable(name).ifPresent(found::add)));
        return expression;
    }

    private Optional<Placeholder> placeholder(String inside, Field field, boolean whole) {
        String typed = OPEN + inside + "}";
        if (!isColumn(inside) && !BARE.matches(inside)) {
            return compile(inside, whole ? Expression.Use.VALUE : Expression.Use.TEXT, field)
                    .map(expression -> new Placeholder(Placeholder.Type.EXPRESSION, "", expression));
        }
        if (inside.matches("true|false|-?\\d[\\d./-]*")) {
            return placeholder("(" + inside + ")", field, whole);
        }
        Placeholder placeholder = Placeholder.parse(inside).orElse(null);
        if (placeholder == null) {
            field.error("unknown placeholder " + Text.quote(typed) + " (a literal ${ is written $${); "
                    + Spelling.advise(typed, Placeholder.forms()));
        } else if (placeholder.type() == Placeholder.Type.MATCH) {
            checkGroup(placeholder.argument(), typed, field);
        } else if (placeholder.type() == Placeholder.Type.ROW) {
            columns.use(placeholder.argument(), typed, field);
            if (!whole && columns.holdsLists(placeholder.argument())) {
                field.error(
                        Text.quote(typed) + " is a list, but text is needed here; write ${" + inside + ".join(',')}");
            }
        } else if (placeholder.readsAKey()
                && (!Syntax.isKey(placeholder.key()) || placeholder.key().equals(Keys.RECORD))) {
            field.error(Text.quote(typed) + " does not name a valid "
                    + placeholder.key().section().noun() + " key");
        }
        return Optional.ofNullable(placeholder);
    }
}
