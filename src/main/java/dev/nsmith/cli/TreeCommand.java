package dev.nsmith.cli;

import dev.nsmith.cli.batch.TenantView;
import dev.nsmith.cli.report.Forest;
import dev.nsmith.cli.report.TreeObjects;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.leader.Published;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.UserError;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "tree",
        description = "Draw the trees, with their budgets, who uses those, and what is wrong.",
        footer = "  nsmith tree corp")
final class TreeCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "Draw only this namespace and those below it.")
    private @Nullable String name;

    @Mixin
    private OutputFlag output = new OutputFlag();

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() {
        Settings own = shared.settings();
        Forest forest;
        try (Cluster cluster = shared.connect(new Metrics())) {
            if (name != null && !cluster.access().may("list", Resource.NAMESPACES, "")) {
                Syntax.requireNamespaceName("tree", name);
                forest = TenantView.below(name, cluster);
            } else {
                forest = readAll(cluster, own);
            }
        } catch (ApiException e) {
            if (e.isForbidden() && name == null) {
                String advice = "; name a namespace of yours: nsmith tree NAME";
                throw new UserError("the API server refused: " + e.getMessage() + advice, e);
            }
            throw e;
        }
        shared.out().println(output.render(forest::toText, forest::toJson));
        return Nsmith.DONE;
    }

    private Forest readAll(Cluster cluster, Settings own) {
        List<CachedNamespace> namespaces = cluster.list(
                Resource.NAMESPACES, "", "", object -> Namespace.from(object).bounded());
        Settings settings = shared.settings(Published.read(cluster, own.ownNamespace()));
        if (!settings.hasTrees()) {
            LoggerFactory.getLogger(TreeCommand.class)
                    .warn(
                            "the feature hierarchy is off, so these are only parent labels, which nothing guards or acts on");
        }
        namespaces.removeIf(namespace -> settings.excludes(namespace.name()));
        Tree tree = Tree.of(namespaces);
        CachedNamespace top = name == null ? null : tree.get(name);
        if (name != null && top == null) {
            throw new UserError("namespace " + name + " does not exist, or is excluded");
        }
        TreeObjects objects = TreeObjects.read(cluster);
        return top == null ? Forest.of(namespaces, tree, objects) : Forest.below(top, tree, objects);
    }
}
