package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Selection;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The ResourceQuota by which Kubernetes counts in one namespace. It also carries that namespace's share.
 *
 * @param listed the resources that the quota controller has taken up. It leaves out of {@code used} those that it cannot count
 * @param share a resource that it lacks is limited only by the quota's own {@code spec}
 */
record Counter(
        String namespace,
        long version,
        Set<String> listed,
        Map<String, BigDecimal> used,
        Map<String, BigDecimal> share) {
    static final DesiredObject.Id ID = new DesiredObject.Id(Kind.QUOTA, "nsmith-tree");

    /** On each counter, and on each namespace that has one. */
    static final Key LABEL = Key.label("nsmith.dev/tree-quota");

    /** As {@code pods=5,requests.cpu=1500m}, which the admission policy can read. */
    static final Key SHARE = Key.annotation("nsmith.dev/tree-share");

    static final Selection ALL = Selection.all(Kind.QUOTA).named(ID.name()).labelled(LABEL.name());

    static Counter from(JsonNode quota) {
        JsonNode metadata = quota.path("metadata");
        ObjectNode share = Json.object();
        Stream.of(metadata.path("annotations").path(SHARE.name()).asText("").split(",", -1))
                .map(entry -> entry.split("=", 2))
                .filter(entry -> entry.length == 2)
                .forEach(entry -> share.put(entry[0], entry[1]));
        return new Counter(
                Json.namespace(quota),
                metadata.path("resourceVersion").asLong(),
                Json.stringMap(quota.at("/status/hard")).keySet(),
                Quantities.parse(quota.at("/status/used")),
                Quantities.parse(share));
    }

    BigDecimal used(String resource) {
        return used.getOrDefault(resource, BigDecimal.ZERO);
    }

    BigDecimal share(String resource) {
        return share.getOrDefault(resource, BigDecimal.ZERO);
    }

    /** The same version, with these shares changed. */
    Counter with(Map<String, BigDecimal> shares) {
        Map<String, BigDecimal> all = new TreeMap<>(share);
        all.putAll(shares);
        return new Counter(namespace, version, listed, used, all);
    }

    static String format(Map<String, BigDecimal> share) {
        return Quantities.toJson(share)
                .propertyStream()
                .map(entry -> entry.getKey() + "=" + entry.getValue().asText())
                .collect(Collectors.joining(","));
    }
}
