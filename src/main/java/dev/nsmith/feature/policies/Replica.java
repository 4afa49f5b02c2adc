package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;

/**
 * A copy of a root in a cluster's namespace. There is one for each root and cluster, so only a digest of it is kept.
 *
 * @param labelledForRoot its root-policy label agrees with its name
 * @param labelledForCluster its cluster labels agree with its namespace
 * @param createdByUs nsmith wrote its root-policy label, which is written only once
 * @param resolvedElsewhere another propagator wrote its templates, and may have evaluated hub templates for them
 * @param compliant what the cluster's agent reported; empty until it does
 */
record Replica(
        Ref ref,
        String uid,
        Fingerprint fingerprint,
        boolean labelledForRoot,
        boolean labelledForCluster,
        boolean createdByUs,
        boolean resolvedElsewhere,
        boolean terminating,
        String compliant)
        implements Policy {
    private static final String ROOT_LABEL_FIELD = "/f:metadata/f:labels/f:" + Ocm.ROOT_LABEL.replace("/", "~1");

    /** One of ours whose label someone stripped still counts, so that it gets that back. The annotation tells it from a root that a rule made. */
    static boolean is(JsonNode object) {
        return object.at("/metadata/labels").has(Ocm.ROOT_LABEL)
                || (Ref.of(object).root().isPresent()
                        && object.at("/metadata/annotations").has(Ocm.ARGO_OPTIONS)
                        && wroteLast(object, "/f:spec"));
    }

    static Replica from(JsonNode object) {
        Ref ref = Ref.of(object);
        JsonNode metadata = object.path("metadata");
        JsonNode labels = metadata.path("labels");
        return new Replica(
                ref,
                Json.uid(object),
                Fingerprint.of(object),
                ref.root().isPresent() && labels.path(Ocm.ROOT_LABEL).asText().equals(ref.name()),
                Ocm.CLUSTER_LABELS.stream()
                        .allMatch(key -> labels.path(key).asText().equals(ref.namespace())),
                wroteLast(object, ROOT_LABEL_FIELD),
                !wroteLast(object, "/f:spec/f:" + Ocm.TEMPLATES) && HubTemplates.lookResolved(object.path("spec")),
                metadata.hasNonNull("deletionTimestamp"),
                object.at("/status/compliant").asText(""));
    }

    /**
     * Whether {@code managedFields} say that nsmith wrote this field last. A mark of our own would make our replicas differ
     * from the upstream propagator's, and a switch would rewrite them all.
     */
    private static boolean wroteLast(JsonNode object, String field) {
        return object.at("/metadata/managedFields")
                .valueStream()
                .filter(entry -> entry.path("manager").asText().equals(Settings.NAME))
                .anyMatch(entry -> !entry.at("/fieldsV1" + field).isMissingNode());
    }
}
