package dev.nsmith.feature.hnc;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How HNC was started. Its flags say what it withholds, and none of its objects does.
 *
 * @param names empty if no Deployment was found
 * @param flags each flag's values, without its dashes
 */
record HncDeployment(String namespace, List<String> names, Map<String, List<String>> flags) {
    static final String WEBHOOKS = "hnc-validating-webhook-configuration";
    private static final Resource DEPLOYMENTS = Resource.inNamespace("apps/v1", "Deployment", "deployments");

    private static final List<String> WITH_A_VALUE = List.of(
            "nopropagation-label",
            "unpropagated-label",
            "unpropagated-annotation",
            "managed-namespace-label",
            "managed-namespace-annotation",
            "excluded-namespace",
            "included-namespace-regex");

    /** Looks only where HNC's registration points, since a tenant can give a Deployment any name. */
    static HncDeployment find(Cluster cluster) {
        String namespace = cluster.get(Resource.VALIDATING_WEBHOOKS, "", WEBHOOKS)
                .map(registration -> registration
                        .at("/webhooks/0/clientConfig/service/namespace")
                        .textValue())
                .orElse("hnc-system");
        List<JsonNode> deployments = cluster.list(DEPLOYMENTS, namespace, "", each -> isHnc(each) ? each : null);
        Map<String, List<String>> flags = new HashMap<>();
        deployments.stream().flatMap(HncDeployment::containersOf).forEach(container -> {
            Iterator<String> words = Stream.of("command", "args")
                    .flatMap(field -> Json.stringList(container.path(field)).stream())
                    .iterator();
            while (words.hasNext()) {
                String[] parts = words.next().replaceFirst("^--?", "").split("=", 2);
                boolean needsValue = WITH_A_VALUE.contains(parts[0]);
                String value = "true";
                if (parts.length > 1) {
                    value = parts[1];
                } else if (needsValue && words.hasNext()) {
                    value = words.next();
                }
                if (needsValue
                        && (value.contains("$(") || (parts[0].equals("nopropagation-label") && !value.contains("=")))) {
                    throw new UserError("cannot tell what HNC's flag --" + parts[0] + "=" + value
                            + " withholds; write its value out in the Deployment in " + namespace);
                }
                flags.computeIfAbsent(parts[0], unused -> new ArrayList<>()).add(value);
            }
        });
        List<String> names = deployments.stream().map(Json::name).toList();
        return new HncDeployment(namespace, names, flags);
    }

    List<String> warnings() {
        return names.isEmpty()
                ? List.of(
                        "found no Deployment of HNC in " + namespace
                                + ", so its flags are not known. Whatever --nopropagation-label, --unpropagated-label and --unpropagated-annotation withheld will be copied, unless you add a selector and remove to the rule hnc-propagation")
                : List.of();
    }

    List<String> values(String flag) {
        return flags.getOrDefault(flag, List.of()).stream().distinct().toList();
    }

    /** By label, the values that keep an object from being passed down. */
    Map<String, List<String>> withheldLabels() {
        return values("nopropagation-label").stream()
                .map(label -> label.split("=", 2))
                .collect(Collectors.groupingBy(
                        parts -> parts[0], TreeMap::new, Collectors.mapping(parts -> parts[1], Collectors.toList())));
    }

    boolean includes(String name) {
        List<String> patterns = values("included-namespace-regex");
        return !values("excluded-namespace").contains(name) && (patterns.isEmpty() || matchesAny(patterns, name));
    }

    /** Whether HNC sets this key where a HierarchyConfiguration or an anchor asks for it. */
    boolean manages(Key key) {
        return names.isEmpty()
                || matchesAny(values("managed-namespace-" + key.section().noun()), key.name());
    }

    private static boolean matchesAny(List<String> patterns, String text) {
        try {
            return patterns.stream()
                    .anyMatch(pattern ->
                            Pattern.compile("^" + pattern + "$").matcher(text).find());
        } catch (PatternSyntaxException e) {
            throw new UserError("cannot read a pattern among HNC's flags: " + e.getMessage(), e);
        }
    }

    private static boolean isHnc(JsonNode deployment) {
        return Stream.concat(
                        Stream.of(deployment.at("/metadata/name")),
                        containersOf(deployment).map(container -> container.path("image")))
                .anyMatch(text -> text.asText().matches(".*\\b(hnc|hierarchical-namespaces?)\\b.*"));
    }

    private static Stream<JsonNode> containersOf(JsonNode deployment) {
        return deployment.at("/spec/template/spec/containers").valueStream();
    }
}
