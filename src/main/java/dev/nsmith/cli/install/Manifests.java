package dev.nsmith.cli.install;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Every object of an installation, in an order in which they can be applied. */
public final class Manifests {
    private static final String ADMISSION = "admissionregistration.k8s.io/v1";

    private Manifests() {}

    public static List<JsonNode> of(Installation installation) {
        ObjectNode namespace =
                Resource.NAMESPACES.kind().newObject("", installation.settings().ownNamespace());
        List<JsonNode> objects = new ArrayList<>(
                List.of(namespace, Parts.ruleCrd(installation.settings().parser())));
        JsonNode definitions = Parts.read("crds.yaml");
        installation.features().stream()
                .filter(definitions::has)
                .forEach(feature -> objects.add(definitions.get(feature)));
        objects.addAll(new Permissions(installation).objects());
        if (installation.webhookUrl() == null) {
            objects.addAll(workload(installation));
        }
        objects.addAll(policies(installation));
        objects.addAll(new Registrations(installation).objects());
        return objects;
    }

    private static List<JsonNode> policies(Installation installation) {
        // A namespace's name holds nothing that JSON or CEL would read as more than text.
        JsonNode groups = Json.parse(Parts.read("policies.yaml")
                .toString()
                .replace("${user}", installation.settings().serviceAccountUser()));
        Set<String> on = new HashSet<>(installation.features());
        on.add("always");
        if (!installation.allowedSecrets().isEmpty()) {
            on.add("allowSecrets");
        }
        if (installation.allowDeleteChildren()) {
            on.add("allowDeleteChildren");
        }
        List<JsonNode> objects = new ArrayList<>();
        for (Map.Entry<String, JsonNode> group : groups.properties()) {
            group.getValue()
                    .forEachEntry((name, spec) ->
                            objects.addAll(policy(name, (ObjectNode) spec, on.contains(group.getKey()))));
        }
        return objects;
    }

    /** With its binding. One that is off matches no request. */
    private static List<JsonNode> policy(String name, ObjectNode spec, boolean isOn) {
        if (!isOn) {
            spec.putArray("matchConditions")
                    .addObject()
                    .put("name", "turned-off")
                    .put("expression", "false");
        }
        ObjectNode binding = Json.object().put("policyName", name);
        binding.putArray("validationActions").add("Deny");
        return List.of(
                Parts.object(ADMISSION, "ValidatingAdmissionPolicy", "", name).set("spec", spec),
                Parts.object(ADMISSION, "ValidatingAdmissionPolicyBinding", "", name)
                        .set("spec", binding));
    }

    private static List<JsonNode> workload(Installation installation) {
        Settings settings = installation.settings();
        JsonNode specs = Parts.read("workload.yaml");
        ObjectNode container = specs.withObject("/Deployment/template/spec/containers/0");
        if (installation.image() != null) {
            container.put("image", installation.image());
        }
        ArrayNode args = container.withArrayProperty("args");
        args.add("--namespace=" + settings.ownNamespace());
        args.add("--features=" + String.join(",", installation.features()));
        Settings plain = Settings.of(settings.ownNamespace(), List.of(), List.of(), List.of());
        List<String> named = settings.excluded().stream()
                .filter(name -> !plain.excludes(name))
                .toList();
        if (!named.isEmpty()) {
            args.add("--exclude-namespaces=" + String.join(",", named));
        }
        // The kubelet expands $(NAME) in an argument, and reads $$ as $.
        installation.extraArgs().forEach(argument -> args.add(argument.replace("$", "$$")));
        return List.of(
                withSpec("v1", "Service", settings, specs),
                withSpec("apps/v1", "Deployment", settings, specs),
                withSpec("policy/v1", "PodDisruptionBudget", settings, specs));
    }

    private static JsonNode withSpec(String apiVersion, String kind, Settings settings, JsonNode specs) {
        return Parts.object(apiVersion, kind, settings.ownNamespace(), Settings.NAME)
                .set("spec", specs.required(kind));
    }
}
