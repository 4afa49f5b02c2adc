package dev.nsmith.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.fge.jsonpatch.JsonPatch;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code response} of an AdmissionReview.
 *
 * @param result for the metrics
 * @param afterwards what to do once it is sent
 */
record AdmissionResponse(
        ObjectNode response, String result, @Nullable Runnable afterwards) {
    // The API server may cut a longer warning, and drops those past 4,096 characters in all.
    private static final int WARNING_LENGTH = 250;
    private static final int MAX_WARNINGS = 15;

    static AdmissionResponse allow(AdmissionRequest review) {
        return new AdmissionResponse(Json.object().put("uid", review.uid()).put("allowed", true), "allowed", null);
    }

    static AdmissionResponse refuse(AdmissionRequest review, int code, String reason) {
        ObjectNode response = Json.object().put("uid", review.uid()).put("allowed", false);
        response.putObject("status").put("code", code).put("message", Text.printable(reason));
        return new AdmissionResponse(response, "refused", null);
    }

    AdmissionResponse patching(JsonPatch patch) {
        response.put("patchType", "JSONPatch").put("patch", Json.bytes(patch));
        return new AdmissionResponse(response, "patched", null);
    }

    AdmissionResponse followedBy(Runnable task) {
        return new AdmissionResponse(response, result, task);
    }

    AdmissionResponse warning(List<String> warnings) {
        warnings.stream()
                .limit(MAX_WARNINGS)
                .forEach(warning -> response.withArrayProperty("warnings")
                        .add(Text.shorten(Text.printable(warning), WARNING_LENGTH)));
        if (warnings.size() > MAX_WARNINGS) {
            response.withArrayProperty("warnings")
                    .add("and " + (warnings.size() - MAX_WARNINGS) + " more; see nsmith explain");
        }
        return this;
    }

    /** The API server puts the webhook's name and a slash in front of the key. */
    AdmissionResponse auditing(List<String> rules) {
        if (!rules.isEmpty()) {
            response.putObject("auditAnnotations").put("rules", String.join(",", rules));
        }
        return this;
    }

    byte[] toBytes() {
        return Json.bytes(Json.object()
                .put("apiVersion", AdmissionRequest.API_VERSION)
                .put("kind", AdmissionRequest.KIND)
                .set("response", response));
    }
}
