package dev.nsmith.cli;

import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Metrics;
import dev.nsmith.feature.hnc.Addition;
import dev.nsmith.feature.hnc.HncImport;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Text;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = "Print the manifests that replace HNC, and on standard error how to switch. Only --patch writes.",
        footer = "  nsmith import hnc > hnc.yaml")
final class ImportCommand implements Callable<Integer> {
    enum Tool {
        hnc
    }

    @Parameters(paramLabel = "TOOL", description = "Only hnc.")
    Tool tool = Tool.hnc;

    @Option(
            names = "--patch",
            order = 1,
            description = "Add the labels and annotations that existing objects need, and print no manifests.")
    private boolean patch;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() {
        Settings settings = shared.settings();
        try (Cluster cluster = shared.connect(new Metrics())) {
            HncImport result = HncImport.read(cluster, settings);
            int code = patch ? patch(result, cluster) : print(result);
            // Last, where they are seen.
            result.warnings().forEach(warning -> tell("warning: " + warning));
            return code;
        }
    }

    private int print(HncImport result) {
        shared.printYaml(result.manifests());
        int count = result.additions().size();
        tell("With --patch, this would add keys to " + Text.count(count, "object") + (count == 0 ? "." : ":"));
        result.additions().forEach(addition -> tell("  " + addition));
        result.advice().forEach(this::tell);
        return Nsmith.DONE;
    }

    private int patch(HncImport result, Cluster cluster) {
        int failed = 0;
        for (Addition addition : result.additions()) {
            try {
                addition.patch(cluster);
                tell("patched " + addition);
            } catch (ApiException e) {
                failed++;
                tell("cannot patch " + addition + ": " + e.getMessage());
            }
        }
        tell("Added keys to " + Text.count(result.additions().size() - failed, "object")
                + (failed == 0 ? "." : ", and failed on " + failed + ". Run this again before you go on."));
        return failed == 0 ? Nsmith.DONE : Nsmith.UNFINISHED;
    }

    private void tell(String line) {
        shared.err().println(Text.printable(line));
    }
}
