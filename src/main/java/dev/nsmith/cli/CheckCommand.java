package dev.nsmith.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.engine.source.CheckResult;
import dev.nsmith.engine.source.Diagnostic;
import dev.nsmith.engine.source.RuleFiles;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Check rule files, and list every problem with its file and line. Needs no cluster.",
        footer = {"  nsmith check --rules rules/", "  nsmith check --rules deckhouse.yaml -o yaml | kubectl apply -f -"
        })
final class CheckCommand implements Callable<Integer> {
    enum Output {
        TEXT,
        JSON,
        YAML
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text, json, or yaml for the rules as NamespaceRule objects. Default: text.")
    private Output output = Output.TEXT;

    @Option(names = "--strict", description = "Exit with 2 on a warning too.")
    private boolean strict;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() {
        if (shared.rulePaths().isEmpty()) {
            throw new UserError("check needs --rules PATH: a file, a folder, or - for standard input");
        }
        CheckResult report =
                RuleFiles.check(shared.rulePaths(), shared.settings().parser()).linted(shared.settings());
        boolean passes =
                report.errors().isEmpty() && !(strict && !report.warnings().isEmpty());
        PrintWriter out = shared.out();
        if (output == Output.JSON) {
            out.println(json(report).toPrettyString());
            return passes ? Nsmith.DONE : Nsmith.BAD_INPUT;
        }
        int rules = report.rules().all().size();
        List<Diagnostic> warnings = report.warnings();
        warnings.forEach(warning -> shared.err().println(warning.describe()));
        if (!passes) {
            throw new UserError("--strict: the rules have " + Text.count(warnings.size(), "warning"));
        }
        if (output == Output.YAML) {
            shared.printYaml(report.definitions().stream()
                    .map(CheckResult.Definition::manifest)
                    .toList());
        } else {
            out.println(Text.count(rules, "rule") + " checked: no errors"
                    + (warnings.isEmpty() ? "" : ", " + Text.count(warnings.size(), "warning")) + ".");
        }
        return Nsmith.DONE;
    }

    private static ObjectNode json(CheckResult report) {
        ObjectNode json = Json.object().put("valid", report.errors().isEmpty());
        ArrayNode rules = json.putArray("rules");
        report.definitions()
                .forEach(rule -> rules.addObject()
                        .put("name", rule.parsed().name())
                        .put("file", rule.file())
                        .put("line", rule.line()));
        addAll(report.errors(), json.putArray("errors"));
        addAll(report.warnings(), json.putArray("warnings"));
        return json;
    }

    private static void addAll(List<Diagnostic> diagnostics, ArrayNode array) {
        diagnostics.forEach(found -> array.addObject()
                .put("file", found.file())
                .put("line", found.line())
                .put("rule", found.rule())
                .put("field", found.field())
                .put("message", found.message()));
    }
}
