package dev.nsmith.feature.copies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.ManifestDigest;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.TreeReader;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An object that may be copied.
 *
 * @param name of its copies
 * @param weight roughly, the bytes that its manifest takes in memory
 * @param manifest of its copies
 * @param whole false where a cache has no room for more of the manifest than says how a copy is kept
 */
record Original(
        String namespace,
        String name,
        HncSelectors targets,
        ManifestDigest digest,
        long weight,
        ObjectNode manifest,
        boolean whole) {
    private static final String TOKEN = "kubernetes.io/service-account-token";

    /** Each marks a Secret that holds a ServiceAccount's token. OpenShift has used the first since 4.16. */
    private static final List<String> OF_AN_ACCOUNT =
            List.of("openshift.io/internal-registry-auth-token.service-account", "kubernetes.io/service-account.name");

    /** Null for an object that this entry does not copy. */
    static @Nullable Original of(Copy copy, JsonNode object) {
        if (!copy.selects(object)
                || DesiredObject.hasOrigin(object)
                || object.at("/metadata/labels").has(HncSelectors.INHERITED_FROM)
                || (copy.kind().equals(Kind.SECRET)
                        && object.path("type").asText().equals(TOKEN))
                || (!copy.isOneObject() && isNeverShared(copy.kind(), object))) {
            return null;
        }
        ObjectNode manifest = CopyManifest.of(copy, (ObjectNode) object);
        return new Original(
                Json.namespace(object),
                Json.name(manifest),
                copy.fromAncestors() ? HncSelectors.on(object) : HncSelectors.NONE,
                ManifestDigest.of(manifest),
                TreeReader.weightOf(manifest),
                manifest,
                true);
    }

    Original abridged() {
        ObjectNode stub = Kind.of(manifest).newObject("", name);
        Fields kept = digest.fields().abridged();
        kept.copy(manifest, stub);
        role().ifPresent(unused -> stub.set("roleRef", manifest.get("roleRef")));
        return new Original(namespace, name, targets, new ManifestDigest(kept, digest.digest()), weight, stub, false);
    }

    /** The Role that a binding names. Empty for one to a ClusterRole, and for any other object. */
    Optional<DesiredObject.Id> role() {
        return Kind.of(manifest).equals(Kind.ROLE_BINDING)
                        && manifest.at("/roleRef/kind").asText().equals("Role")
                ? Optional.of(new DesiredObject.Id(
                        Kind.ROLE, manifest.at("/roleRef/name").asText()))
                : Optional.empty();
    }

    /** Its digest would let a Secret be guessed. */
    @Override
    public String toString() {
        return namespace + "/" + name;
    }

    /** What belongs to one namespace, or to a controller there. */
    private static boolean isNeverShared(Kind kind, JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String name = Json.name(object);
        return !metadata.path("finalizers").isEmpty()
                || metadata.path("annotations").has("openshift.io/description")
                || metadata.path("labels").path("cattle.io/creator").asText().equals("norman")
                || switch (kind.toString()) {
                    case "Secret" ->
                        object.path("type").asText().equals("helm.sh/release.v1")
                                || OF_AN_ACCOUNT.stream().anyMatch(metadata.path("annotations")::has);
                    case "ConfigMap" ->
                        List.of("kube-root-ca.crt", "istio-ca-root-cert").contains(name);
                    case "ServiceAccount" -> name.equals("default");
                    case "ResourceQuota" -> name.equals("nsmith-tree");
                    default -> false;
                };
    }
}
