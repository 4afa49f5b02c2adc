package dev.nsmith.engine.source;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.RuleLint;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.FieldPath;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.ParsedRule;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.source.Diagnostic.Severity;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that was found in rule files, in the order of the files. */
public record CheckResult(List<Definition> definitions, List<Diagnostic> diagnostics) {
    /** One rule. Its manifest is a NamespaceRule to apply, whatever form the file had. */
    public record Definition(String file, ObjectNode manifest, ParsedRule parsed, ToIntFunction<FieldPath> lineOf) {
        public int line() {
            return lineOf.applyAsInt(FieldPath.ROOT);
        }
    }

    /** With the warnings that only {@code check} gives, since it has no cluster to ask. */
    public CheckResult linted(Settings settings) {
        RuleSet valid = new RuleSet(
                definitions.stream()
                        .flatMap(each -> Stream.ofNullable(each.parsed.rule()))
                        .collect(Collectors.toMap(Rule::name, rule -> rule, (first, twin) -> first))
                        .values(),
                Map.of());
        List<Diagnostic> all = new ArrayList<>(diagnostics);
        for (Definition each : definitions) {
            Rule rule = each.parsed.rule();
            for (Finding finding : rule == null ? List.<Finding>of() : RuleLint.offline(rule, valid, settings)) {
                int line = each.lineOf.applyAsInt(finding.path());
                all.add(Diagnostic.of(Severity.WARNING, each.file, line, each.parsed.name(), finding));
            }
        }
        return new CheckResult(definitions, all);
    }

    public List<Diagnostic> errors() {
        return diagnostics.stream().filter(Diagnostic::isError).toList();
    }

    public List<Diagnostic> warnings() {
        return diagnostics.stream().filter(found -> !found.isError()).toList();
    }

    /** The rules or, if there is any error, a {@link UserError} that lists errors and warnings. */
    public RuleSet rules() {
        Diagnostic.requireNoError("the rules", diagnostics);
        return ParsedRule.toRuleSet(definitions.stream().map(Definition::parsed).toList());
    }
}
