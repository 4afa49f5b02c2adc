package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Shape;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/**
 * What Kubernetes will charge a request to a quota, as its evaluators work that out. It is only an estimate: one that is too
 * low leaves the request to the admission policy, which judges the real charge.
 */
final class Charge {
    private static final Shape CONTAINER = Shape.of("name", "resources", "restartPolicy", "allocatedResources");
    private static final Shape PORT = Shape.of("nodePort");
    private static final Shape SPEC = field -> switch (field) {
        case "containers", "initContainers" -> CONTAINER;
        case "ports" -> PORT;
        case "overhead", "resources", "storageClassName", "type", "allocateLoadBalancerNodePorts" -> Shape.ALL;
        default -> null;
    };
    private static final Shape STATUS = Shape.of(Map.of(
            "containerStatuses", CONTAINER, "initContainerStatuses", CONTAINER, "allocatedResources", Shape.ALL));
    private static final String STORAGE_CLASS = "volume.beta.kubernetes.io/storage-class";

    static final Shape SHAPE =
            Shape.of(Map.of("metadata", Shape.of(STORAGE_CLASS).under("annotations"), "spec", SPEC, "status", STATUS));

    /** The resources of the kinds that the registration sends. */
    private static final Pattern FORESEEN = Pattern.compile(
            "(count/)?(pods|persistentvolumeclaims|services|configmaps)|services\\.[a-z]+|cpu|memory|ephemeral-storage|(hugepages-|limits\\.|requests\\.).*|.*\\.storageclass\\.storage\\.k8s\\.io/.*");

    private static final Set<String> COMPUTE = Set.of("cpu", "memory", "ephemeral-storage");

    private Charge() {}

    /** Whether the webhook sees the requests that use this resource. */
    static boolean isForeseen(String resource) {
        return FORESEEN.matcher(resource).matches();
    }

    /** Only what grows. The old object is missing in a create. */
    static Map<String, BigDecimal> of(String kind, JsonNode object, JsonNode old) {
        Map<String, BigDecimal> charge = usage(kind, object);
        if (old.isObject()) {
            usage(kind, old).forEach((resource, amount) -> charge.merge(resource, amount.negate(), BigDecimal::add));
        }
        charge.values().removeIf(amount -> amount.signum() <= 0);
        return charge;
    }

    private static Map<String, BigDecimal> usage(String kind, JsonNode object) {
        Map<String, BigDecimal> usage = switch (kind) {
            case "Pod" -> ofPod(object);
            case "PersistentVolumeClaim" -> ofClaim(object);
            case "Service" -> ofService(object.path("spec"));
            default -> new TreeMap<>();
        };
        String plural = kind.toLowerCase(Locale.ROOT) + "s";
        usage.putAll(Map.of(plural, BigDecimal.ONE, "count/" + plural, BigDecimal.ONE));
        return usage;
    }

    private static Map<String, BigDecimal> ofPod(JsonNode pod) {
        Map<String, BigDecimal> usage = new TreeMap<>();
        total(pod, "requests").forEach((resource, amount) -> {
            usage.put("requests." + resource, amount);
            if (COMPUTE.contains(resource) || resource.startsWith("hugepages-")) {
                usage.put(resource, amount);
            }
        });
        total(pod, "limits").forEach((resource, amount) -> {
            if (COMPUTE.contains(resource)) {
                usage.put("limits." + resource, amount);
            }
        });
        return usage;
    }

    /** The containers and sidecars together, or an init container with the sidecars before it if that is more. */
    private static Map<String, BigDecimal> total(JsonNode pod, String side) {
        Map<String, BigDecimal> total = new TreeMap<>();
        Map<String, BigDecimal> sidecars = new TreeMap<>();
        Map<String, BigDecimal> peak = new TreeMap<>();
        for (JsonNode container : pod.at("/spec/containers")) {
            merge(total, amounts(container, side, pod.at("/status/containerStatuses")), BigDecimal::add);
        }
        for (JsonNode container : pod.at("/spec/initContainers")) {
            if (container.path("restartPolicy").asText().equals("Always")) {
                merge(sidecars, amounts(container, side, pod.at("/status/initContainerStatuses")), BigDecimal::add);
            } else {
                Map<String, BigDecimal> own = amounts(container, side, MissingNode.getInstance());
                merge(peak, merge(own, sidecars, BigDecimal::add), BigDecimal::max);
            }
        }
        merge(merge(total, sidecars, BigDecimal::add), peak, BigDecimal::max);
        total.putAll(Quantities.parse(pod.at("/spec/resources").path(side)));
        Map<String, BigDecimal> overhead = Quantities.parse(pod.at("/spec/overhead"));
        // What has no limit gets none from the overhead.
        overhead.keySet()
                .removeIf(resource -> side.equals("limits")
                        && total.getOrDefault(resource, BigDecimal.ZERO).signum() == 0);
        return merge(total, overhead, BigDecimal::add);
    }

    /** During a resize, the larger of what a container has and what it asks for. */
    private static Map<String, BigDecimal> amounts(JsonNode container, String side, JsonNode statuses) {
        Map<String, BigDecimal> amounts =
                Quantities.parse(container.path("resources").path(side));
        for (JsonNode status : statuses) {
            if (status.path("name").equals(container.path("name")) && status.has("resources")) {
                merge(amounts, Quantities.parse(status.path("resources").path(side)), BigDecimal::max);
                if (side.equals("requests")) {
                    merge(amounts, Quantities.parse(status.path("allocatedResources")), BigDecimal::max);
                }
            }
        }
        return amounts;
    }

    private static Map<String, BigDecimal> ofClaim(JsonNode claim) {
        Map<String, BigDecimal> asked = Quantities.parse(claim.at("/spec/resources/requests"));
        merge(asked, Quantities.parse(claim.at("/status/allocatedResources")), BigDecimal::max);
        BigDecimal storage = asked.getOrDefault("storage", BigDecimal.ZERO).setScale(0, RoundingMode.CEILING);
        String inSpec = claim.at("/spec/storageClassName").asText("");
        String ofClass =
                claim.at("/metadata/annotations").path(STORAGE_CLASS).asText(inSpec) + ".storageclass.storage.k8s.io/";
        Map<String, BigDecimal> usage = new TreeMap<>();
        usage.put("requests.storage", storage);
        usage.put(ofClass + "requests.storage", storage);
        usage.put(ofClass + "persistentvolumeclaims", BigDecimal.ONE);
        return usage;
    }

    private static Map<String, BigDecimal> ofService(JsonNode spec) {
        boolean balanced = spec.path("type").asText().equals("LoadBalancer");
        boolean allocates = spec.path("type").asText().equals("NodePort")
                || (balanced && spec.path("allocateLoadBalancerNodePorts").asBoolean(true));
        long ports = spec.path("ports")
                .valueStream()
                .filter(port -> allocates || (balanced && port.path("nodePort").asInt() != 0))
                .count();
        return new TreeMap<>(Map.of(
                "services.nodeports",
                BigDecimal.valueOf(ports),
                "services.loadbalancers",
                balanced ? BigDecimal.ONE : BigDecimal.ZERO));
    }

    private static Map<String, BigDecimal> merge(
            Map<String, BigDecimal> into, Map<String, BigDecimal> more, BinaryOperator<BigDecimal> how) {
        more.forEach((resource, amount) -> into.merge(resource, amount, how));
        return into;
    }
}
