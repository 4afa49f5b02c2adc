package dev.nsmith.engine.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.rules.Deckhouse;
import dev.nsmith.core.rules.FieldPath;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.ParsedRule;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleTest;
import dev.nsmith.engine.source.CheckResult.Definition;
import dev.nsmith.engine.source.Diagnostic.Severity;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds the rules in files, and every problem with them. */
final class RuleCollector {
    static final String NO_RULES = "holds no rules";

    private static final String EXPECTED = "expected a NamespaceRule, or Deckhouse's namespace-configurator settings";

    /** More than this means the wrong file, not a list to work through. */
    static final int ERRORS_PER_FILE = 1000;

    private final Budget budget = Budget.forRules();
    private final List<Definition> definitions = new ArrayList<>();
    private final Map<String, Definition> byName = new HashMap<>();
    private final Set<Diagnostic> diagnostics = new LinkedHashSet<>();
    /** For each file that was read: whether it holds no rule, no Deckhouse settings and no error. */
    private final Map<Path, Boolean> blank = new HashMap<>();

    private final RuleParser parser;
    private int deckhouseEntries;

    private RuleCollector(RuleParser parser) {
        this.parser = parser;
    }

    static CheckResult collect(List<RulePaths.Contents> paths, RuleParser parser) {
        RuleCollector collector = new RuleCollector(parser);
        paths.forEach(collector::readPath);
        return new CheckResult(List.copyOf(collector.definitions), List.copyOf(collector.diagnostics));
    }

    private void readPath(RulePaths.Contents contents) {
        diagnostics.addAll(contents.failures());
        boolean empty = contents.failures().isEmpty();
        for (Path file : contents.files().keySet()) {
            // A file that is named twice, by itself and through its folder, is read once.
            empty &= blank.computeIfAbsent(
                    file.toAbsolutePath().normalize(),
                    path -> readFile(file, requireNonNull(contents.files().get(file))));
        }
        if (empty) {
            String hint = contents.folder() ? " in any .yaml, .yml or .json file" : "";
            diagnostics.add(new BadFileException(0, NO_RULES + hint + "; " + EXPECTED).in(contents.path()));
        }
    }

    /** Whether the file is blank. */
    private boolean readFile(Path file, ByteBuffer bytes) {
        if (budget.isSpent()) {
            return false;
        }
        InFile scan = new InFile(Diagnostic.nameOf(file));
        try {
            ObjectFiles.forEach(bytes, budget, parser.schema(), scan::document);
        } catch (BadFileException e) {
            scan.found.add(e.in(file));
        }
        scan.found.sort(Comparator.comparingInt(Diagnostic::line));
        diagnostics.addAll(scan.found);
        return !scan.definesRules && scan.found.stream().noneMatch(Diagnostic::isError);
    }

    private final class InFile {
        private final String file;
        private final List<Diagnostic> found = new ArrayList<>();
        private boolean definesRules;
        private int errors;

        InFile(String file) {
            this.file = file;
        }

        void document(Document document) {
            JsonNode json = document.json();
            String kind = document.kind();
            if (kind.equals(RuleTest.KIND)) {
                return;
            }
            boolean isRule = kind.equals(RuleParser.KIND)
                    || json.path("apiVersion").asText().startsWith("nsmith.dev/");
            String name = isRule ? Json.name(json) : "";
            document.duplicateKeys().forEach(twice -> add(Severity.ERROR, twice.line(), name, twice.finding()));
            if (document.isList()) {
                return;
            }
            if (isRule) {
                namespaceRule(document);
            } else if (Deckhouse.isSettings(json)) {
                deckhouse(document);
            } else if (kind.equals("ModuleConfig")) {
                String module = Text.quote(Json.name(json));
                Finding skipped = new Finding(FieldPath.ROOT, "skipping the ModuleConfig of " + module);
                add(Severity.WARNING, document, "", skipped);
            } else {
                add(Severity.ERROR, document, "", document.unexpected(EXPECTED));
            }
        }

        private void namespaceRule(Document document) {
            ParsedRule parsed = parser.parse(document.json());
            for (String field : List.of("apiVersion", "kind")) {
                if (!document.json().hasNonNull(field)) {
                    String value = field.equals("kind") ? RuleParser.KIND : RuleParser.API_VERSION;
                    Finding missing = new Finding(FieldPath.ROOT.field(field), "is required; set it to " + value);
                    add(Severity.ERROR, document, parsed.name(), missing);
                }
            }
            define(new Definition(file, RuleParser.authored(document.json()), parsed, document::line), document);
        }

        private void deckhouse(Document document) {
            definesRules = true;
            Deckhouse.Conversion conversion = Deckhouse.convert(document.json(), deckhouseEntries, parser);
            deckhouseEntries += conversion.entries().size();
            addAll(document, "", conversion.errors(), conversion.warnings());
            for (Deckhouse.Entry entry : conversion.entries()) {
                int line = document.line(entry.path());
                define(new Definition(file, entry.manifest(), entry.parsed(), path -> line), document);
            }
        }

        private void define(Definition definition, Document document) {
            definesRules = true;
            definitions.add(definition);
            ParsedRule parsed = definition.parsed();
            addAll(document, parsed.name(), parsed.errors(), parsed.warnings());
            Definition first = byName.putIfAbsent(parsed.name(), definition);
            if (first != null && !parsed.name().isEmpty()) {
                String message =
                        "duplicate rule name, first used at " + first.file() + ":" + first.line() + "; rename one";
                add(Severity.ERROR, definition.line(), parsed.name(), new Finding(FieldPath.ROOT, message));
            }
        }

        private void addAll(Document document, String rule, List<Finding> errors, List<Finding> warnings) {
            errors.forEach(error -> add(Severity.ERROR, document, rule, error));
            warnings.forEach(warning -> add(Severity.WARNING, document, rule, warning));
        }

        private void add(Severity severity, Document document, String rule, Finding finding) {
            add(severity, document.line(finding.path()), rule, finding);
        }

        private void add(Severity severity, int line, String rule, Finding finding) {
            found.add(Diagnostic.of(severity, file, line, rule, finding));
            if (severity == Severity.ERROR && ++errors == ERRORS_PER_FILE) {
                throw new BadFileException(0, "stopped reading at the limit of " + errors + " errors");
            }
        }
    }
}
