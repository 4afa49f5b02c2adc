package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import java.util.Map;

/** What RBAC allows. */
public record Access(Cluster cluster) {
    /** Whether a SubjectAccessReview with this spec is allowed. One that names no user is about ourselves. */
    public boolean allows(JsonNode spec) {
        String reviews = spec.has("user") ? "subjectaccessreviews" : "selfsubjectaccessreviews";
        return review(reviews, spec).path("allowed").asBoolean();
    }

    /** Whether we ourselves may do this in every namespace, and to every name if that is empty. */
    public boolean may(String verb, Resource resource, String name) {
        var attributes =
                Map.of("verb", verb, "group", resource.kind().group(), "resource", resource.plural(), "name", name);
        return allows(Json.tree(Map.of("resourceAttributes", attributes)));
    }

    /** Our own. In a namespace that cannot exist, only cluster-wide grants hold. */
    public Grants grants() {
        return Grants.of(review("selfsubjectrulesreviews", Json.object().put("namespace", "(none)"))
                .path("resourceRules"));
    }

    private JsonNode review(String plural, JsonNode spec) {
        JsonNode request = Json.object().set("spec", spec);
        return cluster.send("POST", "apis/authorization.k8s.io/v1/" + plural, request)
                .path("status");
    }
}
