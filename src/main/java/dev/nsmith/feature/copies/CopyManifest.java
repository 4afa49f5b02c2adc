package dev.nsmith.feature.copies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Turns a source into the manifest of its copies, which must mean in another namespace what the source means in its own. */
final class CopyManifest {
    private static final String OPENSHIFT_PULL_SECRET = "openshift.io/internal-registry-pull-secret-ref";

    /** The keys by which a tool would take a copy for its own, and then prune it, rewrite it or copy it further. */
    private static final Pattern OWNERSHIP_KEY = Pattern.compile(String.join(
            "|",
            "([^/]*\\.)?(nsmith\\.dev|hnc\\.x-k8s\\.io|cert-manager\\.io)/.*",
            "kubectl\\.kubernetes\\.io/last-applied-configuration",
            "applyset\\.kubernetes\\.io/.*",
            "config\\.k8s\\.io/owning-inventory",
            "app\\.kubernetes\\.io/instance",
            "argocd\\.argoproj\\.io/(tracking-id|installation-id|instance)",
            "(kustomize|helm)\\.toolkit\\.fluxcd\\.io/(name|namespace|checksum)",
            "meta\\.helm\\.sh/release-(name|namespace)",
            "kapp\\.k14s\\.io/(app|association|identity|original.*|is-app.*|app-change.*)",
            "objectset\\.rio\\.cattle\\.io/(hash|id|applied|owner-.*)",
            "(reflector\\.v1\\.k8s\\.emberstack\\.com|replicator\\.v1\\.mittwald\\.de|kubed\\.appscode\\.com)/.*",
            "(accurate\\.cybozu\\.com|generate\\.kyverno\\.io|reconcile\\.external-secrets\\.io)/.*",
            Pattern.quote(OPENSHIFT_PULL_SECRET)));

    /** What follows an account's name in a Secret that a controller made for it. Kubernetes draws no vowels. */
    private static final Pattern GENERATED_SUFFIX =
            Pattern.compile("-token-[bcdfghjklmnpqrstvwxz2456789]{5}|-dockercfg-[a-z0-9]{5}");

    private CopyManifest() {}

    static ObjectNode of(Copy copy, ObjectNode source) {
        String namespace = Json.namespace(source);
        ObjectNode manifest = copy.kind().newObject("", copy.as().isEmpty() ? Json.name(source) : copy.as());
        source.properties().forEach(field -> manifest.putIfAbsent(field.getKey(), field.getValue()));
        manifest.remove("status");
        if (copy.kind().equals(Kind.SERVICE_ACCOUNT)) {
            List.of("secrets", "imagePullSecrets").forEach(list -> dropGenerated(manifest, list, source));
        } else if (copy.kind().equals(Kind.ROLE_BINDING) && source.get("subjects") instanceof ArrayNode subjects) {
            manifest.set("subjects", pinnedTo(namespace, subjects));
        }

        ObjectNode metadata = manifest.withObjectProperty("metadata");
        for (Key.Section section : Key.Section.ALL) {
            Json.stringMap(source.path("metadata").path(section.field())).forEach((name, value) -> {
                if (!drops(copy, new Key(section, name), value)) {
                    metadata.withObjectProperty(section.field()).put(name, value);
                }
            });
        }
        metadata.withObjectProperty("annotations").put(DesiredObject.ORIGIN, namespace);
        if (copy.locked()) {
            metadata.withObjectProperty("labels").put(DesiredObject.LOCKED, "true");
        }
        return copy.keys().isEmpty() ? Secrets.asStored(manifest) : withOnly(copy.keys(), Secrets.asStored(manifest));
    }

    private static ObjectNode withOnly(List<String> keys, ObjectNode manifest) {
        for (String field : List.of("data", "binaryData")) {
            if (manifest.get(field) instanceof ObjectNode data) {
                Fields.set(manifest, "/" + field, Fields.orNull(data.deepCopy().retain(keys)));
            }
        }
        JsonNode data = manifest.path("data");
        boolean keepsType = switch (manifest.path("type").asText()) {
            case "kubernetes.io/tls" -> data.has("tls.crt") && data.has("tls.key");
            case "kubernetes.io/dockerconfigjson" -> data.has(".dockerconfigjson");
            case "kubernetes.io/dockercfg" -> data.has(".dockercfg");
            case "kubernetes.io/ssh-auth" -> data.has("ssh-privatekey");
            case "kubernetes.io/basic-auth" -> data.has("username") || data.has("password");
            default -> true;
        };
        return keepsType ? manifest : manifest.put("type", "Opaque");
    }

    static boolean drops(Copy copy, Key key, String value) {
        return OWNERSHIP_KEY.matcher(key.name()).matches()
                || copy.removed().stream().anyMatch(entry -> Rule.covers(entry, key))
                || (key.name().equals("app.kubernetes.io/managed-by")
                        && List.of("Helm", "hnc.x-k8s.io").contains(value));
    }

    /** A ServiceAccount subject with no namespace means the binding's own, and so another account in each copy. */
    private static ArrayNode pinnedTo(String namespace, ArrayNode subjects) {
        ArrayNode pinned = subjects.deepCopy();
        for (JsonNode subject : pinned) {
            if (subject instanceof ObjectNode account
                    && subject.path("kind").asText().equals("ServiceAccount")
                    && subject.path("namespace").asText("").isEmpty()) {
                account.put("namespace", namespace);
            }
        }
        return pinned;
    }

    /** Generated Secrets exist only in the source's namespace. An entry's other fields point there too. */
    private static void dropGenerated(ObjectNode manifest, String list, JsonNode account) {
        List<Map<String, String>> kept = account.path(list)
                .valueStream()
                .map(entry -> entry.path("name").asText(""))
                .filter(secret -> !isGenerated(secret, account))
                .map(secret -> Map.of("name", secret))
                .toList();
        Fields.set(manifest, "/" + list, Fields.orNull(Json.tree(kept)));
    }

    private static boolean isGenerated(String secret, JsonNode account) {
        String name = Json.name(account);
        JsonNode annotations = account.at("/metadata/annotations");
        return secret.equals(annotations.path(OPENSHIFT_PULL_SECRET).asText(""))
                || (secret.startsWith(name)
                        && GENERATED_SUFFIX
                                .matcher(secret.substring(name.length()))
                                .matches());
    }
}
