package dev.nsmith.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.hierarchy.TreeQuota;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Key;
import dev.nsmith.model.Kind;
import dev.nsmith.rules.Copy;
import dev.nsmith.util.Json;
import dev.nsmith.util.TreeReader;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An object that may be copied.
 *
 * @param weight roughly, the bytes that its manifest takes in memory
 * @param manifest of its copies; null where a cache has no room for it
 */
public record Original(
        String namespace,
        String name,
        HncSelectors targets,
        String digest,
        long weight,
        @Nullable ObjectNode manifest) {
    private static final String TOKEN = "kubernetes.io/service-account-token";

    /** nsmith's and HNC's own keys, and those by which a deployment tool would take a copy for its own and prune it. */
    private static final Pattern DROPPED_KEY = Pattern.compile(
            "([^/]*\\.)?(nsmith\\.dev|hnc\\.x-k8s\\.io|toolkit\\.fluxcd\\.io|argocd\\.argoproj\\.io|meta\\.helm\\.sh|kapp\\.k14s\\.io|objectset\\.rio\\.cattle\\.io)/.*"
                    + "|app\\.kubernetes\\.io/instance|kubectl\\.kubernetes\\.io/last-applied-configuration");

    /** Null for an object that this entry does not copy. */
    public static @Nullable Original of(Copy copy, JsonNode object) {
        if (!copy.selects(object)
                || DesiredObject.isCopy(object)
                || HncSelectors.isCopy(object)
                || (copy.kind().equals(Kind.SECRET)
                        && object.path("type").asText().equals(TOKEN))
                || (copy.fromAncestors() && isNeverShared(copy.kind(), object))) {
            return null;
        }
        ObjectNode manifest = manifestOf(copy.kind(), (ObjectNode) object);
        return new Original(
                object.at("/metadata/namespace").asText(),
                object.at("/metadata/name").asText(),
                copy.fromAncestors() ? HncSelectors.on(object) : HncSelectors.NONE,
                Json.sha256(manifest),
                TreeReader.weightOf(manifest),
                manifest);
    }

    public Original withoutManifest() {
        return new Original(namespace, name, targets, digest, weight, null);
    }

    /** Its digest would let a Secret be guessed. */
    @Override
    public String toString() {
        return namespace + "/" + name;
    }

    /** What belongs to one namespace, or to a controller there. */
    private static boolean isNeverShared(Kind kind, JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String name = metadata.path("name").asText();
        return !metadata.path("finalizers").isEmpty()
                || metadata.path("annotations").has("openshift.io/description")
                || metadata.path("labels").path("cattle.io/creator").asText().equals("norman")
                || switch (kind.toString()) {
                    case "Secret" -> object.path("type").asText().equals("helm.sh/release.v1");
                    case "ConfigMap" ->
                        List.of("kube-root-ca.crt", "istio-ca-root-cert").contains(name);
                    case "ServiceAccount" -> name.equals("default");
                    case "ResourceQuota" -> name.equals(TreeQuota.COUNTER.name());
                    default -> false;
                };
    }

    private static ObjectNode manifestOf(Kind kind, ObjectNode object) {
        ObjectNode manifest = kind.newObject("", object.at("/metadata/name").asText());
        object.properties().forEach(field -> manifest.putIfAbsent(field.getKey(), field.getValue()));
        manifest.remove("status");
        if (kind.equals(Kind.SERVICE_ACCOUNT)) {
            // Those are its own tokens.
            manifest.remove("secrets");
        }
        ObjectNode metadata = manifest.withObjectProperty("metadata");
        for (Key.Section section : Key.Section.ALL) {
            Json.stringMap(object.path("metadata").path(section.field())).forEach((key, value) -> {
                if (!DROPPED_KEY.matcher(key).matches()
                        && !(key.equals(HncSelectors.MANAGED_BY) && value.equals("Helm"))) {
                    metadata.withObjectProperty(section.field()).put(key, value);
                }
            });
        }
        metadata.withObjectProperty("annotations")
                .put(DesiredObject.COPIED_FROM, object.at("/metadata/namespace").asText());
        return Secrets.asStored(manifest);
    }
}
