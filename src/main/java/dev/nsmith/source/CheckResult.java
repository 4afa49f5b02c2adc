package dev.nsmith.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.rules.ParsedRule;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.util.Text;
import dev.nsmith.util.UserError;
import java.util.List;
import java.util.stream.Collectors;

/** All that was found in rule files, in the order of the files. */
public record CheckResult(List<Definition> definitions, List<Diagnostic> diagnostics) {
    /** One rule. Its manifest is a NamespaceRule to apply, whatever form the file had. */
    public record Definition(String file, int line, ObjectNode manifest, ParsedRule parsed) {}

    public List<Diagnostic> errors() {
        return diagnostics.stream().filter(Diagnostic::isError).toList();
    }

    public List<Diagnostic> warnings() {
        return diagnostics.stream().filter(found -> !found.isError()).toList();
    }

    /** The rules or, if there is any error, a {@link UserError} that lists errors and warnings. */
    public RuleSet rules() {
        if (!errors().isEmpty()) {
            throw new UserError("the rules have " + Text.count(errors().size(), "error") + ":\n"
                    + diagnostics.stream().map(Diagnostic::describe).collect(Collectors.joining("\n")));
        }
        return ParsedRule.toRuleSet(definitions.stream().map(Definition::parsed).toList());
    }
}
