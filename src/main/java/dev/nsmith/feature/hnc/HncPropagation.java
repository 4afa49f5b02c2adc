package dev.nsmith.feature.hnc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** HNC's mode for each kind, as a rule's {@code copy} and the grants that it needs. */
final class HncPropagation {
    /** An object that HNC may pass down. Its name and keys are read as a namespace's are. */
    private record Source(String namespace, Namespace metadata, JsonNode roleRef) {
        String place() {
            return namespace + "/" + metadata.name();
        }

        /** Whether it asks to be passed down in HNC's mode AllowPropagate. */
        boolean optsIn() {
            return asks("all").matches("1|t|T|true|TRUE|True")
                    || !asks("select").isBlank()
                    || !asks("treeSelect").isBlank();
        }

        private String asks(String name) {
            return metadata.keys().getOrDefault(Key.annotation("propagate.hnc.x-k8s.io/" + name), "");
        }
    }

    private static final Key SHARE = Key.label("nsmith.dev/share");
    private static final String INHERITED_FROM = "hnc.x-k8s.io/inherited-from";
    private static final Shape READ =
            Shape.of(Map.of("metadata", Shape.of("name", "namespace", "labels", "annotations"), "roleRef", Shape.ALL));
    private static final List<String> ALLOWED_ANYWAY = List.of(
            "resourcequotas", "limitranges", "networkpolicies.networking.k8s.io", "configmaps", "serviceaccounts");

    final ArrayNode copies = Json.array();

    /** One for each object that opts in, with the label that nsmith looks for. */
    final List<Addition> shareLabels = new ArrayList<>();

    /** As kubectl takes them. */
    final List<String> copied = new ArrayList<>();

    final Set<String> flags = new LinkedHashSet<>(List.of("--allow-roles"));

    private final Cluster cluster;
    private final HncForest forest;
    private final Set<String> notes;
    private final HncDeployment deployment;

    /** The place of ResourceQuotas in HNC's configuration, if it passes all of them down. */
    OptionalInt quotaEntry = OptionalInt.empty();

    HncPropagation(Cluster cluster, HncForest forest, HncDeployment deployment, Set<String> notes) {
        this.cluster = cluster;
        this.forest = forest;
        this.notes = notes;
        this.deployment = deployment;
        add(Kind.RBAC, "roles", "Propagate");
        add(Kind.RBAC, "rolebindings", "Propagate");
        List<JsonNode> entries = HncForest.list(cluster, "HNCConfiguration").stream()
                .filter(configuration -> Json.name(configuration).equals("config"))
                .flatMap(configuration -> configuration.at("/spec/resources").valueStream())
                .toList();
        for (JsonNode entry : entries) {
            String group = entry.path("group").asText("");
            String plural = entry.path("resource").asText();
            String mode = entry.path("mode").asText("");
            if (!group.equals(Kind.RBAC) || !List.of("roles", "rolebindings").contains(plural)) {
                add(group, plural, mode);
            }
            if (plural.equals("resourcequotas") && List.of("", "Propagate").contains(mode)) {
                quotaEntry = OptionalInt.of(entries.indexOf(entry));
            }
        }
    }

    private void add(String group, String plural, String mode) {
        Resource resource = cluster.discovery()
                .find(group, plural)
                .filter(Resource::namespaced)
                .orElse(null);
        if (resource == null || !List.of("", "Propagate", "AllowPropagate").contains(mode)) {
            notes.add(plural + " are not copied: "
                    + (resource == null
                            ? "the cluster does not serve them in namespaces"
                            : "their mode is " + mode + ", and any copies stay as they are"));
            return;
        }
        copied.add(resource.toString());
        ObjectNode copy = copies.addObject()
                .put("apiVersion", resource.kind().apiVersion())
                .put("kind", resource.kind().name())
                .put("fromAncestors", true);
        ObjectNode selector = copy.putObject("selector");
        if (mode.equals("AllowPropagate")) {
            selector.putObject("matchLabels").put(SHARE.name(), "true");
            // In every namespace, since one that has no children may get some.
            for (Source source : sources(resource, forest::has)) {
                if (source.optsIn()) {
                    shareLabels.add(new Addition(
                            resource,
                            source.namespace,
                            source.metadata,
                            stored -> stored.get(SHARE) == null ? Map.of(SHARE, "true") : Map.of()));
                }
            }
            notes.add(
                    plural + " opt in with the label " + SHARE.name()
                            + "=true from now on, in place of propagate.hnc.x-k8s.io/all; HNC's other annotations only narrow that");
        }
        deployment
                .withheldLabels()
                .forEach((label, values) -> selector.withArrayProperty("matchExpressions")
                        .addObject()
                        .put("key", label)
                        .put("operator", "NotIn")
                        .set("values", Json.tree(values)));
        for (Key.Section section : Key.Section.ALL) {
            for (String key : deployment.values("unpropagated-" + section.noun())) {
                copy.withObjectProperty("remove")
                        .withArrayProperty(section.field())
                        .add(key);
            }
        }
        if (resource.kind().equals(Kind.ROLE_BINDING)) {
            addBindings(resource);
        } else if (!group.equals(Kind.RBAC) && !ALLOWED_ANYWAY.contains(resource.toString())) {
            flags.add("--allow-kind " + resource);
        }
    }

    private void addBindings(Resource bindings) {
        Set<String> roles = sources(new Resource(Kind.ROLE, "roles", true), forest.members::contains).stream()
                .map(Source::place)
                .collect(Collectors.toSet());
        Set<String> clusterRoles = new TreeSet<>();
        for (Source binding : sources(bindings, forest.members::contains)) {
            String kind = binding.roleRef.path("kind").asText();
            String role = binding.roleRef.path("name").asText();
            if (kind.equals("ClusterRole")) {
                clusterRoles.add(role);
            } else if (kind.equals("Role") && !roles.contains(binding.namespace + "/" + role)) {
                notes.add(
                        "RoleBinding " + binding.place()
                                + " is not copied, since its Role is not its namespace's own; bind a ClusterRole, and delete HNC's copies of it");
            }
        }
        clusterRoles.forEach(role -> flags.add("--allow-bind " + quoted(role)));
    }

    private List<Source> sources(Resource resource, Predicate<String> namespaces) {
        return cluster.reading(READ).list(resource, "", "!" + INHERITED_FROM, object -> {
            String namespace = Json.namespace(object);
            return namespaces.test(namespace) && !DesiredObject.hasOrigin(object) && !isWithheld(object)
                    ? new Source(namespace, Namespace.from(object), object.path("roleRef"))
                    : null;
        });
    }

    private boolean isWithheld(JsonNode object) {
        JsonNode labels = object.at("/metadata/labels");
        return deployment.withheldLabels().entrySet().stream()
                .anyMatch(label ->
                        label.getValue().contains(labels.path(label.getKey()).textValue()));
    }

    /** A tenant chooses the name, and someone pastes the flag into a shell. */
    private static String quoted(String word) {
        return word.matches("\\w[\\w:.-]*") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
