package dev.nsmith.cli.install;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The two webhook configurations. They carry no caBundle, so that applying them again leaves ours in place. */
final class Registrations {
    private final JsonNode parts = Parts.read("webhooks.yaml");
    private final Installation installation;
    private final Settings settings;

    Registrations(Installation installation) {
        this.installation = installation;
        this.settings = installation.settings();
    }

    List<JsonNode> objects() {
        List<JsonNode> ofNamespaces = parts.at("/namespaces/entries")
                .valueStream()
                .map(this::ofNamespaces)
                .toList();
        JsonNode ofRules = parts.withObjectProperty("validating").set("clientConfig", clientConfig("/validate"));
        return List.of(
                configuration("MutatingWebhookConfiguration", "mutating", ofNamespaces),
                configuration("ValidatingWebhookConfiguration", "validating", List.of(ofRules)));
    }

    /** These entries, and then those of that type which the features need. */
    private JsonNode configuration(String kind, String type, List<JsonNode> entries) {
        ObjectNode configuration = Parts.object("admissionregistration.k8s.io/v1", kind, "", Settings.NAME);
        // AKS would otherwise edit the entries, and fight whoever applies them.
        configuration.withObject("/metadata/annotations").put("admissions.enforcer/disabled", "true");
        ArrayNode webhooks = configuration.putArray("webhooks").addAll(entries);
        for (String feature : installation.features()) {
            parts.path("features").path(feature).path(type).forEach(part -> webhooks.add(ofFeature(part)));
        }
        return configuration;
    }

    private JsonNode ofFeature(JsonNode part) {
        ObjectNode entry = part.path("entry").deepCopy();
        for (JsonNode condition : entry.path("matchConditions")) {
            ((ObjectNode) condition).put("expression", filled(condition.path("expression"), "request.namespace"));
        }
        return entry.set("clientConfig", clientConfig(part.path("path").asText()));
    }

    private JsonNode ofNamespaces(JsonNode part) {
        JsonNode common = parts.path("namespaces");
        ObjectNode entry = Json.object()
                .put("name", part.path("name").asText())
                .put("failurePolicy", part.path("failurePolicy").asText(installation.failClosed() ? "Fail" : "Ignore"))
                .setAll((ObjectNode) common.path("entry"));
        entry.set("clientConfig", clientConfig("/mutate"));
        ObjectNode rule = common.path("rule").deepCopy();
        if (settings.hasTrees()) {
            rule.withArrayProperty("operations").add("DELETE");
        }
        entry.putArray("rules").add(rule);
        Set<String> failOpen = new LinkedHashSet<>(Json.stringList(common.path("failOpenUsers")));
        failOpen.addAll(installation.failOpenUsers());
        // Namespace names hold nothing that CEL would read as more than text. Users' names come last, as JSON strings.
        String expression = filled(common.path("condition"), "request.name")
                .replace("${not}", part.path("not").asText())
                .replace("${failOpenUsers}", Json.tree(failOpen).toString());
        entry.putArray("matchConditions")
                .addObject()
                .put("name", part.path("conditionName").asText())
                .put("expression", expression);
        return entry;
    }

    /** A condition with our user and exclusions in it. The field is where a request names its namespace. */
    private String filled(JsonNode condition, String field) {
        List<String> names =
                settings.excluded().stream().filter(name -> !name.endsWith("*")).toList();
        StringBuilder excluded = new StringBuilder(field + " in " + Json.tree(names));
        settings.excludedPrefixes()
                .forEach(prefix -> excluded.append(" || " + field + ".startsWith('" + prefix + "')"));
        return condition.asText().replace("${excluded}", excluded).replace("${user}", settings.serviceAccountUser());
    }

    private JsonNode clientConfig(String path) {
        String url = installation.webhookUrl();
        if (url != null) {
            return Json.tree(Map.of("url", url.replaceFirst("/+$", "") + path));
        }
        ObjectNode config = Json.object();
        config.putObject("service")
                .put("name", Settings.NAME)
                .put("namespace", settings.ownNamespace())
                .put("path", path);
        return config;
    }
}
