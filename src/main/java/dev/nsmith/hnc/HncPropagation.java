package dev.nsmith.hnc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Resource;
import dev.nsmith.objects.HncSelectors;
import dev.nsmith.rules.Copy;
import dev.nsmith.util.Json;
import dev.nsmith.util.Shape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** HNC's mode for each kind, as a rule's {@code copy} and the grants that it needs. */
final class HncPropagation {
    private static final Shape READ =
            Shape.of(Map.of("metadata", Shape.of("name", "namespace", "labels", "annotations"), "roleRef", Shape.ALL));
    private static final List<String> ALLOWED_ANYWAY = List.of(
            "resourcequotas", "limitranges", "networkpolicies.networking.k8s.io", "configmaps", "serviceaccounts");

    final ArrayNode copies = Json.array();

    /** One for each object that opts in, with the label that nsmith looks for. */
    final List<JsonNode> shareLabels = new ArrayList<>();

    final Set<String> flags = new LinkedHashSet<>(List.of("--allow-roles"));
    final List<String> notes = new ArrayList<>();

    private final Cluster cluster;
    private final Set<String> ancestors;

    HncPropagation(Cluster cluster, Set<String> ancestors) {
        this.cluster = cluster;
        this.ancestors = ancestors;
        add(Kind.RBAC, "roles", "Propagate");
        add(Kind.RBAC, "rolebindings", "Propagate");
        HncForest.list(cluster, "HNCConfiguration").stream()
                .filter(configuration ->
                        configuration.at("/metadata/name").asText().equals("config"))
                .flatMap(configuration -> configuration.at("/spec/resources").valueStream())
                .filter(entry -> !entry.path("group").asText().equals(Kind.RBAC))
                .forEach(entry -> add(
                        entry.path("group").asText(""),
                        entry.path("resource").asText(),
                        entry.path("mode").asText("")));
    }

    private void add(String group, String plural, String mode) {
        Resource resource =
                cluster.discover(group, plural).filter(Resource::namespaced).orElse(null);
        if (resource == null || !List.of("", "Propagate", "AllowPropagate").contains(mode)) {
            notes.add(plural + " are not copied: "
                    + (resource == null
                            ? "the cluster does not serve them in namespaces"
                            : "their mode is " + mode + ", and any copies stay as they are"));
            return;
        }
        ObjectNode copy = copies.addObject()
                .put("apiVersion", resource.kind().apiVersion())
                .put("kind", resource.kind().name())
                .put("fromAncestors", true);
        if (mode.equals("AllowPropagate")) {
            sources(resource).filter(HncSelectors::optsIn).forEach(source -> {
                ObjectNode labelled = resource.kind()
                        .newObject(
                                source.at("/metadata/namespace").asText(),
                                source.at("/metadata/name").asText());
                labelled.withObject("/metadata/labels").put(Copy.SHARE, "true");
                shareLabels.add(labelled);
            });
            notes.add(plural + " opt in with the label " + Copy.SHARE
                    + "=true from now on; HNC's annotations only narrow that");
        } else {
            copy.putObject("selector");
        }
        if (resource.kind().equals(Kind.ROLE_BINDING)) {
            Set<String> roles = sources(new Resource(Kind.ROLE, "roles", true))
                    .map(role -> place(role, role.at("/metadata/name")))
                    .collect(Collectors.toSet());
            sources(resource)
                    .filter(binding -> binding.at("/roleRef/kind").asText().equals("Role")
                            && !roles.contains(place(binding, binding.at("/roleRef/name"))))
                    .forEach(
                            binding -> notes.add(
                                    "RoleBinding " + place(binding, binding.at("/metadata/name"))
                                            + " is not copied, since its Role is not its namespace's own; bind a ClusterRole, and delete HNC's copies of it"));
            sources(resource)
                    .map(binding -> binding.path("roleRef"))
                    .filter(role -> role.path("kind").asText().equals("ClusterRole"))
                    .map(role -> role.path("name").asText())
                    .sorted()
                    .forEach(role -> flags.add("--allow-bind " + quoted(role)));
        } else if (!group.equals(Kind.RBAC) && !ALLOWED_ANYWAY.contains(resource.toString())) {
            flags.add("--allow-kind " + resource);
        }
    }

    private Stream<JsonNode> sources(Resource resource) {
        return cluster
                .reading(READ)
                .<JsonNode>list(
                        resource,
                        "",
                        "!" + HncSelectors.INHERITED_FROM,
                        object -> ancestors.contains(
                                                object.at("/metadata/namespace").asText())
                                        && !DesiredObject.isCopy(object)
                                ? object
                                : null)
                .stream();
    }

    private static String place(JsonNode object, JsonNode name) {
        return object.at("/metadata/namespace").asText() + "/" + name.asText();
    }

    /** A tenant chooses the name, and someone pastes the flag into a shell. */
    private static String quoted(String word) {
        return word.matches("\\w[\\w:.-]*") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
