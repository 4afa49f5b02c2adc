package dev.nsmith.engine.source;

import dev.nsmith.core.rules.Finding;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A problem in a file.
 *
 * @param line from 1, or 0 for the file as a whole
 * @param rule empty, like {@code field}, if it concerns none
 */
public record Diagnostic(Severity severity, String file, int line, String rule, String field, String message) {
    public enum Severity {
        ERROR,
        WARNING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Diagnostic of(Severity severity, String file, int line, String rule, Finding finding) {
        return new Diagnostic(severity, file, line, rule, finding.path().toString(), finding.message());
    }

    /** If any of these is an error, throws a {@link UserError} that lists them all. */
    static void requireNoError(String subject, List<Diagnostic> all) {
        long errors = all.stream().filter(Diagnostic::isError).count();
        if (errors > 0) {
            throw new UserError(subject + " have " + Text.count(errors, "error") + ":\n"
                    + all.stream().map(Diagnostic::describe).collect(Collectors.joining("\n")));
        }
    }

    static String nameOf(Path file) {
        return file.toString().equals("-") ? "standard input" : file.toString();
    }

    public boolean isError() {
        return severity == Severity.ERROR;
    }

    /** One line, in the form that editors and CI systems link to the source. */
    public String describe() {
        return Text.printable(file + (line > 0 ? ":" + line : "") + ": " + severity + ": "
                + (rule.isEmpty() ? "" : "rule " + Text.shorten(rule, 253) + ": ")
                + (field.isEmpty() ? "" : field + ": ")
                + message);
    }
}
