package dev.nsmith.cli;

import dev.nsmith.cluster.Cluster;
import dev.nsmith.hnc.HncImport;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Settings;
import dev.nsmith.util.Text;
import dev.nsmith.util.Yaml;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "import",
        description = "Print the manifests that replace HNC, and on standard error how to switch. Writes nothing.",
        footer = "  nsmith import hnc > hnc.yaml")
final class ImportCommand implements Callable<Integer> {
    enum Tool {
        hnc
    }

    @Parameters(paramLabel = "TOOL", description = "Only hnc.")
    Tool tool = Tool.hnc;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() {
        Settings settings = shared.settings();
        try (Cluster cluster = shared.connect(new Metrics())) {
            HncImport result = HncImport.read(cluster, settings);
            PrintWriter out = spec.commandLine().getOut();
            result.manifests().forEach(object -> out.print(Yaml.document(object)));
            out.flush();
            result.advice().forEach(line -> spec.commandLine().getErr().println(Text.printable(line)));
        }
        return Nsmith.DONE;
    }
}
