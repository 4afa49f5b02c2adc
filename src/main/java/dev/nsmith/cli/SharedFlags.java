package dev.nsmith.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cli.batch.ClusterSnapshot;
import dev.nsmith.cli.batch.ClusterSnapshot.Leader;
import dev.nsmith.core.plan.Extension;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.leader.Published;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.engine.source.RuleFiles;
import dev.nsmith.feature.rancher.ProjectId;
import dev.nsmith.feature.rancher.RancherOptions;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import dev.nsmith.kube.model.Yaml;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that every command takes, so that one set of them serves a whole script. */
final class SharedFlags {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            order = 101,
            description = "Default: as kubectl, or the Pod's ServiceAccount.")
    private @Nullable Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", order = 102, description = "The kubeconfig context to use.")
    private @Nullable String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            order = 103,
            description = "nsmith's own namespace. Default: nsmith-system.")
    private String namespace = "nsmith-system";

    @Option(
            names = "--rules",
            paramLabel = "PATH",
            order = 104,
            description = "Rules from a file, a folder or - (standard input), in place of the cluster's. Repeatable.")
    private List<Path> rules = new ArrayList<>();

    @Option(
            names = "--features",
            paramLabel = "LIST",
            order = 105,
            completionCandidates = Features.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: the installation's, or hierarchy,brokers.")
    private @Nullable String features;

    @Option(
            names = "--exclude-namespaces",
            paramLabel = "NAME",
            split = ",",
            order = 106,
            description =
                    "Namespaces never to touch, beside Kubernetes' and nsmith's own. A trailing * matches by prefix.")
    private List<String> excluded = new ArrayList<>();

    @Option(
            names = "--rancher-cluster",
            paramLabel = "ID",
            order = 110,
            description = "The Rancher cluster whose projects rules name. Default: local.")
    private String rancherCluster = RancherOptions.DEFAULT.cluster();

    @Option(
            names = "--rancher-project",
            paramLabel = "NAME=ID",
            split = ",",
            order = 111,
            description = "A project's id, for clusters with no Project objects. Repeatable.")
    private Map<String, String> rancherProjects = new LinkedHashMap<>();

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command = CommandSpec.create();

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    void printYaml(List<? extends JsonNode> objects) {
        objects.forEach(object -> out().print(Yaml.document(object)));
        out().flush();
    }

    Cluster connect(Metrics metrics) {
        return Cluster.connect(Settings.NAME, kubeconfig, context, metrics);
    }

    ClusterSnapshot snapshot(boolean forPlan) {
        Logs.warningsOfRulesOnly();
        RuleSet fromFiles = rulesFromFiles();
        // A mistake in a flag is told without waiting for a cluster.
        List<String> asked = Feature.chosen(settings());
        Metrics metrics = new Metrics();
        Cluster cluster = connect(metrics);
        Published published = Published.read(cluster, namespace);
        List<String> installed = published.features();
        List<String> lacking = installed == null || features == null
                ? List.of()
                : asked.stream().filter(name -> !installed.contains(name)).toList();
        if (!forPlan && !lacking.isEmpty()) {
            throw new UserError("--features: the installation lacks " + String.join(", ", lacking)
                    + ", and so does not guard what that relies on; turn it on there first, or drop the flag");
        }

        boolean led = published.isLedFor(fromFiles != null, cluster, namespace);
        // Only a leader keeps its grants current, and another feature would bring grants of its own.
        Leader leader = new Leader(led, led && lacking.isEmpty() ? published.grants() : null);
        ClusterSnapshot snapshot =
                ClusterSnapshot.take(cluster, metrics, settings(published), fromFiles, forPlan, leader);
        if (!forPlan
                && features == null
                && installed == null
                && published.isInstalled()
                && snapshot.hasParentLabels()) {
            snapshot.close();
            throw new UserError(
                    "backfill cannot tell whether the installation guards the parent labels; give the --features and --namespace that serve has");
        }
        return snapshot;
    }

    /** With the installation's exclusions and, unless the flag asks for others, its features. */
    Settings settings(Published published) {
        Settings own = settings();
        List<String> more = published.excluded().stream()
                .filter(name -> !own.excludes(name))
                .toList();
        if (!more.isEmpty()) {
            LoggerFactory.getLogger(Published.class)
                    .warn("also leaving out what serve excludes: {}", String.join(", ", more));
        }
        List<String> installed = published.features();
        // A later release may have features that this one lacks.
        List<String> known = own.known().stream().map(Extension::name).toList();
        List<String> chosen = features != null || installed == null
                ? Feature.chosen(own)
                : installed.stream().filter(known::contains).toList();
        return Features.settings(namespace, chosen, own.excluded(), rancherOptions())
                .alsoExcluding(more);
    }

    @Nullable
    RuleSet rulesFromFiles() {
        return rules.isEmpty() ? null : load(rules);
    }

    RuleSet load(List<Path> paths) {
        return RuleFiles.load(paths, settings().parser());
    }

    /** Empty when the rules are the cluster's. */
    List<Path> rulePaths() {
        return rules;
    }

    Settings settings() {
        List<String> names = words(excluded);
        Syntax.requireNamespaceName("--namespace", namespace);
        for (String name : names) {
            if (!Syntax.isExclusion(name)) {
                throw new UserError(
                        "--exclude-namespaces: " + Text.quote(name)
                                + " is not a namespace name (up to 63 of a-z, 0-9 and -), nor the start of one with a trailing *");
            }
        }
        String chosen = Objects.requireNonNullElse(features, "hierarchy,brokers");
        return Features.settings(namespace, words(List.of(chosen.split(",", -1))), names, rancherOptions());
    }

    /** Those that are not at their default, as serve takes them. */
    List<String> rancherFlags() {
        List<String> flags = new ArrayList<>();
        if (!rancherCluster.equals(RancherOptions.DEFAULT.cluster())) {
            flags.add("--rancher-cluster=" + rancherCluster);
        }
        rancherProjects.forEach((name, id) -> flags.add("--rancher-project=" + name + "=" + id));
        return flags;
    }

    private static List<String> words(List<String> parts) {
        return parts.stream().map(String::strip).filter(word -> !word.isEmpty()).toList();
    }

    private RancherOptions rancherOptions() {
        Syntax.requireNamespaceName("--rancher-cluster", rancherCluster);
        Map<String, ProjectId> ids = new HashMap<>();
        rancherProjects.forEach((name, text) -> {
            ProjectId id = ProjectId.parse(text);
            if (id == null) {
                throw new UserError(
                        "--rancher-project: " + Text.quote(text) + " is not a project id; write it like c-m-abc:p-xyz");
            }
            ids.put(name, id);
        });
        return new RancherOptions(rancherCluster, ids);
    }
}
