package dev.nsmith.feature.reports;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import java.util.List;

/**
 * What is cached of a report that is called {@code nsmith}. Both kinds have the same fields.
 *
 * @param identity enough of it to update or delete this version
 * @param digest of what it says
 */
record PolicyReport(ObjectNode identity, boolean isOurs, String digest) {
    /** The first that the cluster serves is used. */
    static final List<Kind> KINDS =
            List.of(Kind.of("wgpolicyk8s.io/v1alpha2", "PolicyReport"), Kind.of("openreports.io/v1alpha1", "Report"));

    private static final String MANAGED_BY = "app.kubernetes.io/managed-by";

    static PolicyReport from(JsonNode object) {
        ObjectNode identity = Json.object();
        ObjectNode metadata = identity.putObject("metadata");
        for (String field : List.of("namespace", "name", "uid", "resourceVersion")) {
            metadata.put(field, object.path("metadata").path(field).asText());
        }
        return new PolicyReport(
                identity,
                object.at("/metadata/labels").path(MANAGED_BY).asText().equals(Settings.NAME),
                Json.sha256(Json.array()
                        .add(object.path("scope"))
                        .add(object.path("summary"))
                        .add(object.path("results"))));
    }

    /** It holds no time, so that the same results always give the same object. */
    static ObjectNode manifest(Kind kind, Namespace namespace, List<RuleResult> results) {
        ObjectNode report = kind.newObject(namespace.name(), Settings.NAME);
        report.withObject("/metadata/labels").put(MANAGED_BY, Settings.NAME);
        report.putObject("scope")
                .put("apiVersion", "v1")
                .put("kind", "Namespace")
                .put("name", namespace.name())
                .put("uid", namespace.uid());
        ObjectNode summary = report.putObject("summary").put("warn", 0).put("error", 0);
        for (RuleResult.Outcome outcome : RuleResult.Outcome.values()) {
            long count =
                    results.stream().filter(each -> each.result() == outcome).count();
            summary.put(outcome.toString(), count);
        }
        results.forEach(result -> report.withArrayProperty("results")
                .addObject()
                .put("source", Settings.NAME)
                .put("policy", result.rule())
                .put("result", result.result().toString())
                .put("message", result.message())
                .putObject("properties")
                .put("reason", result.reason()));
        return report;
    }

    String namespace() {
        return Json.namespace(identity);
    }
}
