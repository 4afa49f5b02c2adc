package dev.nsmith.engine.webhook;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.fge.jsonpatch.JsonPatch;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code response} of an AdmissionReview. */
public final class AdmissionResponse {
    // The API server may cut a longer warning, and drops those past 4,096 characters in all.
    private static final int WARNING_LENGTH = 250;
    private static final int MAX_WARNINGS = 15;

    private final ObjectNode review =
            Json.object().put("apiVersion", AdmissionRequest.API_VERSION).put("kind", AdmissionRequest.KIND);
    private final ObjectNode response = review.putObject("response");
    private @Nullable Runnable afterwards;

    private AdmissionResponse(AdmissionRequest request, boolean allowed) {
        response.put("uid", request.uid()).put("allowed", allowed);
    }

    public static AdmissionResponse allow(AdmissionRequest review) {
        return new AdmissionResponse(review, true);
    }

    public static AdmissionResponse refuse(AdmissionRequest review, int code, String reason) {
        AdmissionResponse refusal = new AdmissionResponse(review, false);
        ObjectNode status =
                refusal.response.putObject("status").put("code", code).put("message", Text.printable(reason));
        if (code == 409) {
            status.put("reason", "AlreadyExists");
        }
        return refusal;
    }

    public AdmissionResponse patching(JsonPatch operations) {
        response.put("patchType", "JSONPatch").put("patch", Json.bytes(operations));
        return this;
    }

    public AdmissionResponse warning(List<String> all) {
        for (String warning : all.subList(0, Math.min(all.size(), MAX_WARNINGS))) {
            response.withArrayProperty("warnings").add(Text.shorten(Text.printable(warning), WARNING_LENGTH));
        }
        if (all.size() > MAX_WARNINGS) {
            response.withArrayProperty("warnings")
                    .add("and " + (all.size() - MAX_WARNINGS) + " more; see nsmith explain");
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

    AdmissionResponse followedBy(Runnable task) {
        afterwards = task;
        return this;
    }

    /** What to do once it is sent. */
    @Nullable
    Runnable afterwards() {
        return afterwards;
    }

    /** For the metrics. */
    String result() {
        if (response.has("status")) {
            return "refused";
        }
        return response.has("patch") ? "patched" : "allowed";
    }

    byte[] toBytes() {
        return Json.bytes(review);
    }
}
