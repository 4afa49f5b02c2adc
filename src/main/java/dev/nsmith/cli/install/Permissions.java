package dev.nsmith.cli.install;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The ServiceAccount and its roles, which cover the chosen features and no more. */
final class Permissions {
    private final JsonNode parts = Parts.read("permissions.yaml");
    private final Installation installation;
    private final String namespace;

    Permissions(Installation installation) {
        this.installation = installation;
        this.namespace = installation.settings().ownNamespace();
    }

    List<JsonNode> objects() {
        List<JsonNode> objects = new ArrayList<>(List.of(
                Parts.object("v1", "ServiceAccount", namespace, Settings.NAME),
                role("ClusterRole", "", Settings.NAME, clusterRules()),
                binding("ClusterRole", ""),
                role("Role", namespace, Settings.NAME, rules("/lease").addAll(rules("/ownCertificate/namespace"))),
                binding("Role", namespace)));
        JsonNode viewer = role("ClusterRole", "", "nsmith-viewer", rules("/viewer"));
        viewer.withObject("/metadata/labels").put(Kind.RBAC + "/aggregate-to-view", "true");
        objects.add(viewer);
        if (installation.settings().hasTrees()) {
            objects.add(role("ClusterRole", "", "nsmith-subnamespace-editor", ofFeatures("/subnamespaceEditor")));
        }
        return objects;
    }

    private ArrayNode clusterRules() {
        ArrayNode rules = rules("/always").addAll(rules("/ownCertificate/cluster"));
        rules.addAll(ofFeatures("/features"));
        if (!installation.allowedSecrets().isEmpty()) {
            rules.add(((ObjectNode) rules("/allowSecrets").get(0))
                    .<JsonNode>set("resourceNames", Json.tree(new LinkedHashSet<>(installation.allowedSecrets()))));
        }
        if (installation.allowDeleteChildren()) {
            rules.addAll(rules("/allowDeleteChildren"));
        }
        if (installation.allowRoles()) {
            rules.addAll(rules("/allowRoles"));
        }
        Set<String> kinds = new LinkedHashSet<>(Json.stringList(parts.at("/provisioning/kinds")));
        kinds.addAll(installation.allowedKinds());
        if (!installation.bindableRoles().isEmpty()) {
            kinds.add("rolebindings." + Kind.RBAC);
            ObjectNode bind = rule(Kind.RBAC, "clusterroles");
            bind.set("resourceNames", Json.tree(new LinkedHashSet<>(installation.bindableRoles())));
            rules.add(bind.<JsonNode>set("verbs", Json.array().add("bind")));
        }
        for (String kind : kinds) {
            String[] resourceAndGroup = kind.split("\\.", 2);
            rules.add(rule(resourceAndGroup.length == 2 ? resourceAndGroup[1] : "", resourceAndGroup[0])
                    .<JsonNode>set("verbs", parts.at("/provisioning/verbs")));
        }
        return rules;
    }

    private ArrayNode ofFeatures(String pointer) {
        ArrayNode rules = Json.array();
        installation
                .features()
                .forEach(feature -> parts.requiredAt(pointer).path(feature).forEach(rules::add));
        return rules;
    }

    private ArrayNode rules(String pointer) {
        return parts.requiredAt(pointer).deepCopy();
    }

    private static ObjectNode rule(String group, String resource) {
        ObjectNode rule = Json.object();
        rule.putArray("apiGroups").add(group);
        rule.putArray("resources").add(resource);
        return rule;
    }

    private static JsonNode role(String kind, String scope, String name, ArrayNode rules) {
        return Parts.object(Kind.RBAC + "/v1", kind, scope, name).set("rules", rules);
    }

    private JsonNode binding(String roleKind, String scope) {
        ObjectNode binding = Parts.object(Kind.RBAC + "/v1", roleKind + "Binding", scope, Settings.NAME);
        binding.putObject("roleRef")
                .put("apiGroup", Kind.RBAC)
                .put("kind", roleKind)
                .put("name", Settings.NAME);
        binding.putArray("subjects")
                .addObject()
                .put("kind", "ServiceAccount")
                .put("name", Settings.NAME)
                .put("namespace", namespace);
        return binding;
    }
}
