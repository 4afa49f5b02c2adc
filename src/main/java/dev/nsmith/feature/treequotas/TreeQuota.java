package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Syntax;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A budget for a namespace and all below it.
 *
 * @param faults by resource, why a ResourceQuota would refuse that limit. A fraction of a count is rounded down, and any other is left out
 */
public record TreeQuota(
        String namespace,
        String name,
        String uid,
        String version,
        long generation,
        Map<String, BigDecimal> hard,
        Map<String, String> faults,
        JsonNode status) {
    public static final Resource RESOURCE = Resource.inNamespace("nsmith.dev/v1", "TreeQuota", "treequotas");

    private static final Pattern STANDARD = Pattern.compile(
            "(requests\\.|limits\\.)?(cpu|memory|ephemeral-storage)|requests\\.storage|(requests\\.)?hugepages-\\w+|pods|resourcequotas|services(\\.nodeports|\\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims");

    public static TreeQuota from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        Map<String, String> faults = new TreeMap<>();
        Json.stringMap(object.at("/spec/hard"))
                .forEach((resource, text) ->
                        Quantities.fault(resource, text).ifPresent(why -> faults.put(resource, why)));
        Map<String, BigDecimal> hard = Quantities.parse(object.at("/spec/hard"));
        for (String resource : List.copyOf(hard.keySet())) {
            if (!(resource.contains("/")
                    ? Syntax.isKey(Key.label(resource))
                    : STANDARD.matcher(resource).matches())) {
                faults.put(resource, "a ResourceQuota has no such resource");
                hard.remove(resource);
            }
        }
        hard.replaceAll(
                (resource, limit) -> faults.containsKey(resource) ? limit.setScale(0, RoundingMode.FLOOR) : limit);
        return new TreeQuota(
                Json.namespace(object),
                Json.name(object),
                Json.uid(object),
                Json.resourceVersion(object),
                metadata.path("generation").asLong(),
                hard,
                faults,
                object.path("status"));
    }

    public Map<String, BigDecimal> used() {
        return Quantities.parse(status.path("used"));
    }

    /** Empty while its status shows it within its limits. */
    public Optional<Problem> overBudget() {
        return overBudget(used());
    }

    Optional<Problem> overBudget(Map<String, BigDecimal> use) {
        List<String> over = hard.entrySet().stream()
                .filter(limit ->
                        use.getOrDefault(limit.getKey(), BigDecimal.ZERO).compareTo(limit.getValue()) > 0)
                .map(Map.Entry::getKey)
                .toList();
        return over.isEmpty()
                ? Optional.empty()
                : Optional.of(Problem.of(
                        Reason.OVER_BUDGET,
                        "the tree uses more " + String.join(", ", over)
                                + " than it may, so it gets no more until it has shrunk or the limit is raised"));
    }

    /** By namespace, the largest users first. */
    public Map<String, Map<String, BigDecimal>> usedBy() {
        Map<String, Map<String, BigDecimal>> users = new LinkedHashMap<>();
        status.path("usedBy")
                .forEach(user -> users.put(user.path("namespace").asText(), Quantities.parse(user.path("used"))));
        return users;
    }

    /** That of its condition Ready. */
    public String reason() {
        return status.at("/conditions/0/reason").asText("Pending");
    }

    /** What the leader last noted of a namespace whose ResourceQuota is gone. */
    Map<String, BigDecimal> lastUseOf(String member) {
        return Stream.of("terminating", "usedBy")
                .flatMap(list -> status.path(list).valueStream())
                .filter(each -> each.path("namespace").asText().equals(member))
                .findFirst()
                .map(each -> Quantities.parse(each.path("used")))
                .orElse(Map.of());
    }

    /** "pods 3/200, requests.cpu 1/32". */
    public String describe(Map<String, BigDecimal> use) {
        return hard.entrySet().stream()
                .map(limit -> limit.getKey() + " "
                        + Quantities.format(limit.getKey(), use.getOrDefault(limit.getKey(), BigDecimal.ZERO)) + "/"
                        + Quantities.format(limit.getKey(), limit.getValue()))
                .collect(Collectors.joining(", "));
    }

    @Override
    public String toString() {
        return "TreeQuota " + namespace + "/" + name;
    }
}
