package dev.nsmith.cli.batch;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cli.report.Forest;
import dev.nsmith.cli.report.TreeObjects;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Tree;
import dev.nsmith.engine.Namespaces;
import dev.nsmith.feature.children.ChildNamespace;
import dev.nsmith.feature.treequotas.TreeQuota;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A subtree as far as its ChildNamespaces and TreeQuotas show it, for someone who may not list namespaces. */
public final class TenantView {
    private static final Logger LOG = LoggerFactory.getLogger(TenantView.class);

    private final Cluster cluster;
    private final Map<String, Namespace> namespaces = new HashMap<>();
    private final List<ChildNamespace> children = new ArrayList<>();
    private final List<TreeQuota> quotas = new ArrayList<>();
    private final Set<String> hidden = new TreeSet<>();

    private TenantView(Cluster cluster) {
        this.cluster = cluster;
    }

    public static Forest below(String name, Cluster cluster) {
        TenantView view = new TenantView(cluster);
        view.read(name);
        if (!view.hidden.isEmpty()) {
            LOG.warn(
                    "you may not list the {}, so this may lack some",
                    Text.shorten(String.join(", ", view.hidden), 300));
        }
        TreeObjects objects = TreeObjects.of(view.children, view.quotas);
        return Forest.below(requireNonNull(view.namespaces.get(name)), Tree.of(view.namespaces.values()), objects);
    }

    private void read(String name) {
        Namespace top = visible(name).orElse(null);
        List<String> above = top == null ? List.of() : ancestorsOf(top);
        for (int i = 0; i < above.size(); i++) {
            place(above.get(i), i + 1 < above.size() ? above.get(i + 1) : null);
            quotas.addAll(list(TreeQuota.RESOURCE, above.get(i), TreeQuota::from));
        }
        if (top == null) {
            place(name, null);
        } else {
            namespaces.put(name, top);
        }
        descend(name);
        if (top == null && children.isEmpty() && quotas.isEmpty()) {
            throw new UserError("you may not list namespaces, and can see no ChildNamespace or TreeQuota in " + name
                    + "; check the name, or ask for the role view there");
        }
    }

    /** A user of a budget that no ChildNamespace shows is drawn under the budget's namespace, unless it can be read. */
    private void descend(String name) {
        List<TreeQuota> own = list(TreeQuota.RESOURCE, name, TreeQuota::from);
        quotas.addAll(own);
        for (ChildNamespace child : list(ChildNamespace.RESOURCE, name, ChildNamespace::from)) {
            children.add(child);
            if (child.isReady() && !namespaces.containsKey(child.name())) {
                place(child.name(), name);
                descend(child.name());
            }
        }
        List<String> users = own.stream()
                .flatMap(quota -> quota.usedBy().keySet().stream())
                .distinct()
                .filter(user -> !namespaces.containsKey(user))
                .toList();
        users.forEach(user -> place(user, name));
        for (String user : users) {
            visible(user)
                    .filter(whole -> namespaces.containsKey(String.valueOf(whole.declaredParent())))
                    .ifPresent(whole -> namespaces.put(user, whole));
        }
    }

    private void place(String name, @Nullable String parent) {
        namespaces.put(
                name,
                Namespace.named(
                        name, parent == null ? Map.of(Keys.ROLE, Position.ROOT_ROLE) : Map.of(Keys.PARENT, parent)));
    }

    /** Nearest first. */
    private static List<String> ancestorsOf(Namespace namespace) {
        return namespace.keys().entrySet().stream()
                .filter(label ->
                        Keys.isTreeLabel(label.getKey()) && label.getValue().matches("[1-9]\\d?"))
                .sorted(Comparator.comparing(label -> Integer.parseInt(label.getValue())))
                .map(label -> label.getKey().name().replace(Keys.TREE_SUFFIX, ""))
                .toList();
    }

    private Optional<Namespace> visible(String name) {
        try {
            return Namespaces.read(cluster, name);
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** A kind that is not served has no objects. */
    private <T> List<T> list(Resource resource, String namespace, Function<JsonNode, @Nullable T> parser) {
        try {
            return cluster.list(resource, namespace, "", parser);
        } catch (ApiException e) {
            if (e.isForbidden()) {
                hidden.add(resource.plural() + " in " + namespace);
            } else if (!e.isNotFound()) {
                throw e;
            }
            return List.of();
        }
    }
}
