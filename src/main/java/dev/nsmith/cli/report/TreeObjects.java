package dev.nsmith.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.feature.children.ChildNamespace;
import dev.nsmith.feature.treequotas.TreeQuota;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Resource;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The ChildNamespaces, by parent, and the TreeQuotas, by namespace, as {@code tree} and {@code explain} show them. */
public record TreeObjects(Map<String, List<ChildNamespace>> children, Map<String, List<TreeQuota>> quotas) {
    private static final Logger LOG = LoggerFactory.getLogger(TreeObjects.class);
    public static final TreeObjects NONE = new TreeObjects(Map.of(), Map.of());

    /** They only add to a command's output, so a refusal is a warning. */
    public static TreeObjects read(Cluster cluster) {
        return of(
                list(cluster, ChildNamespace.RESOURCE, ChildNamespace::from),
                list(cluster, TreeQuota.RESOURCE, TreeQuota::from));
    }

    public static TreeObjects of(List<ChildNamespace> children, List<TreeQuota> quotas) {
        return new TreeObjects(
                children.stream().collect(Collectors.groupingBy(ChildNamespace::parent)),
                quotas.stream().collect(Collectors.groupingBy(TreeQuota::namespace)));
    }

    /** Its own ChildNamespace, the budgets in it and perhaps above it, what it uses of those, and its ChildNamespaces that are not ready. */
    List<String> notes(CachedNamespace namespace, Position position, boolean withAncestors) {
        List<String> notes = new ArrayList<>();
        own(namespace)
                .ifPresent(child -> notes.add("ChildNamespace"
                        + child.expiresAt().map(end -> ", expires " + end).orElse("")));
        Map<String, BigDecimal> used = new TreeMap<>();
        for (TreeQuota quota : quotasIn(namespace.name()).toList()) {
            notes.add("TreeQuota " + quota.name() + ": " + describe(quota));
            used.putAll(quota.usedBy().getOrDefault(namespace.name(), Map.of()));
        }
        for (TreeQuota quota :
                position.ancestors().stream().flatMap(this::quotasIn).toList()) {
            if (withAncestors) {
                notes.add(quota + ": " + describe(quota));
            }
            used.putAll(quota.usedBy().getOrDefault(namespace.name(), Map.of()));
        }
        used.values().removeIf(amount -> amount.signum() <= 0);
        StringJoiner uses = new StringJoiner(", ", "uses ", "");
        used.forEach((resource, amount) -> uses.add(resource + " " + Quantities.format(resource, amount)));
        if (!used.isEmpty()) {
            notes.add(uses.toString());
        }
        unready(namespace).forEach(child -> notes.add("ChildNamespace " + child.name() + ": " + child.reason()));
        return notes;
    }

    private static String describe(TreeQuota quota) {
        return quota.describe(quota.used()) + (quota.reason().equals("Enforced") ? "" : "; " + quota.reason());
    }

    /** Only the fields that it has something for. */
    ObjectNode toJson(CachedNamespace namespace, List<String> ancestors) {
        ObjectNode json = Json.object();
        own(namespace).ifPresent(child -> json.set("childNamespace", toJson(child)));
        unready(namespace)
                .forEach(child ->
                        json.withArrayProperty("unreadyChildNamespaces").add(toJson(child)));
        Stream.concat(Stream.of(namespace.name()), ancestors.stream())
                .flatMap(this::quotasIn)
                .forEach(quota -> json.withArrayProperty("treeQuotas").add(toJson(quota)));
        return json;
    }

    private Optional<ChildNamespace> own(CachedNamespace namespace) {
        return children.getOrDefault(String.valueOf(namespace.declaredParent()), List.of()).stream()
                .filter(child -> child.name().equals(namespace.name()))
                .findAny();
    }

    private Stream<ChildNamespace> unready(CachedNamespace parent) {
        return children.getOrDefault(parent.name(), List.of()).stream().filter(child -> !child.isReady());
    }

    Stream<TreeQuota> quotasIn(String name) {
        return quotas.getOrDefault(name, List.of()).stream();
    }

    private static ObjectNode toJson(ChildNamespace child) {
        return Json.object()
                .put("name", child.name())
                .put("reason", child.reason())
                .put("expiresAt", child.expiresAt().map(Instant::toString).orElse(null));
    }

    private static ObjectNode toJson(TreeQuota quota) {
        ObjectNode json = Json.object().put("namespace", quota.namespace()).put("name", quota.name());
        json.put("reason", quota.reason());
        quota.status().path("usedBy").forEach(json.putArray("usedBy")::add);
        json.set("hard", Quantities.toJson(quota.hard()));
        return json.set("used", Quantities.toJson(quota.used()));
    }

    private static <T> List<T> list(Cluster cluster, Resource resource, Function<JsonNode, @Nullable T> parser) {
        try {
            return cluster.discovery().listIfServed(resource.kind(), parser);
        } catch (ApiException e) {
            LOG.warn("leaving out the {}: {}", resource, e.getMessage());
            return List.of();
        }
    }
}
