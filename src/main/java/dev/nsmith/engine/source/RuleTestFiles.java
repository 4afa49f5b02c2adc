package dev.nsmith.engine.source;

import dev.nsmith.core.rules.Deckhouse;
import dev.nsmith.core.rules.Finding;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleTest;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads RuleTests, from the same kinds of path as rules. The two may share a folder or a file. */
public final class RuleTestFiles {
    public record Located(RuleTest test, String file, int line) {}

    private final List<Located> tests = new ArrayList<>();
    private final List<Diagnostic> errors = new ArrayList<>();

    private RuleTestFiles() {}

    /** Throws a {@link UserError} that lists every error, with its file and line. */
    public static List<Located> load(List<Path> paths) {
        RuleTestFiles reader = new RuleTestFiles();
        Budget budget = Budget.forRules();
        for (RulePaths.Contents contents : new RulePaths(paths).fetch()) {
            int before = reader.tests.size() + reader.errors.size();
            reader.errors.addAll(contents.failures());
            contents.files().forEach((file, bytes) -> {
                try {
                    String name = Diagnostic.nameOf(file);
                    ObjectFiles.forEach(bytes, budget, Schema.NONE, document -> reader.read(document, name));
                } catch (BadFileException e) {
                    reader.errors.add(e.in(file));
                }
            });
            if (reader.tests.size() + reader.errors.size() == before) {
                reader.errors.add(new BadFileException(0, "holds no RuleTest").in(contents.path()));
            }
        }
        Diagnostic.requireNoError("the tests", reader.errors);
        return reader.tests;
    }

    private void read(Document document, String file) {
        String kind = document.kind();
        document.duplicateKeys().forEach(twice -> error(file, twice.line(), twice.finding()));
        if (kind.equals(RuleTest.KIND)) {
            RuleTest test = RuleTest.parse(document.json(), error -> error(file, document.line(error.path()), error));
            tests.add(new Located(test, file, document.line()));
        } else if (!kind.equals(RuleParser.KIND) && !document.isList() && !Deckhouse.isSettings(document.json())) {
            // To pass over it would let a misspelt test pass.
            error(file, document.line(), document.unexpected("expected a RuleTest"));
        }
    }

    private void error(String file, int line, Finding finding) {
        errors.add(Diagnostic.of(Diagnostic.Severity.ERROR, file, line, "", finding));
        if (errors.size() % RuleCollector.ERRORS_PER_FILE == 0) {
            throw new BadFileException(
                    0, "stopped reading at the limit of " + RuleCollector.ERRORS_PER_FILE + " errors");
        }
    }
}
