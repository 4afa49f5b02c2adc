package dev.nsmith.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** A NamespaceRule's status, from what was found in the namespaces. */
record RuleStatus(int matched, boolean ready, String reason, String message) {

    private static final int MAX_MESSAGE = 2000;

    static RuleStatus invalid(String why) {
        return new RuleStatus(0, false, Reason.INVALID.toString(), Text.shorten(why, MAX_MESSAGE));
    }

    /** The status of a valid rule, given what bars it everywhere and, by namespace, what it met there. */
    static RuleStatus of(int matched, List<Problem> general, SortedMap<String, List<Problem>> local) {
        if (!general.isEmpty()) {
            String all = general.stream().map(Problem::message).collect(Collectors.joining("; "));
            return new RuleStatus(matched, false, general.get(0).reason().toString(), Text.shorten(all, MAX_MESSAGE));
        }
        String count = "; problems in " + Text.count(local.size(), "namespace");
        return local.entrySet().stream()
                .flatMap(namespace -> namespace.getValue().stream().map(problem -> {
                    boolean ready = !problem.reason().isBlocking();
                    String example =
                            "namespace " + namespace.getKey() + ": " + Text.shorten(problem.message(), MAX_MESSAGE);
                    return new RuleStatus(
                            matched,
                            ready,
                            ready ? "AppliedWithWarnings" : problem.reason().toString(),
                            example + count);
                }))
                .min(Comparator.comparing(RuleStatus::ready))
                .orElse(new RuleStatus(matched, true, "Applied", "matches " + Text.count(matched, "namespace")));
    }

    /** Equal to the present status if nothing has changed. */
    JsonNode toJson(long generation, JsonNode present, Instant now) {
        JsonNode old = present.path("conditions").path(0);
        String status = ready ? "True" : "False";
        ObjectNode json = Json.object().put("observedGeneration", generation).put("matchedNamespaces", matched);
        json.putArray("conditions")
                .addObject()
                .put("type", "Ready")
                .put("status", status)
                .put("reason", reason)
                .put("message", Text.printable(message))
                .put("observedGeneration", generation)
                .put(
                        "lastTransitionTime",
                        old.path("status").asText().equals(status)
                                ? old.path("lastTransitionTime").asText()
                                : now.truncatedTo(ChronoUnit.SECONDS).toString());
        return json;
    }
}
