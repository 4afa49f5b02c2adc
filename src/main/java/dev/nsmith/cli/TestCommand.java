package dev.nsmith.cli;

import dev.nsmith.cli.batch.RuleTester;
import dev.nsmith.cli.report.TestReport;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.source.RuleTestFiles;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "test",
        description = "Run RuleTests against rule files, and exit with 1 if one fails. Needs no cluster.",
        footer = "  nsmith test rules/tests --rules rules/")
final class TestCommand implements Callable<Integer> {
    @Parameters(paramLabel = "PATH", arity = "1..*", description = "RuleTests: a file, a folder or - (standard input).")
    private List<Path> paths = new ArrayList<>();

    @Mixin
    private OutputFlag output = new OutputFlag();

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() {
        RuleSet rules = shared.rulesFromFiles();
        if (rules == null) {
            throw new UserError("test needs --rules PATH: the rules to try");
        }
        RuleTester tester = new RuleTester(shared.settings(), rules);
        TestReport report = new TestReport(
                RuleTestFiles.load(paths).stream().map(tester::run).toList());
        shared.out().println(output.render(report::toText, report::toJson));
        return report.failed() == 0 ? Nsmith.DONE : Nsmith.UNFINISHED;
    }
}
