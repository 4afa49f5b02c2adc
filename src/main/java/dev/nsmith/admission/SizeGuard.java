package dev.nsmith.admission;

import dev.nsmith.model.Key;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Reason;
import dev.nsmith.model.Syntax;
import dev.nsmith.plan.Plan;
import java.util.Map;
import java.util.Optional;

/** Refuses a namespace that is made so large that rules could not apply to it. One that does not grow always passes. */
final class SizeGuard {
    static final int MAX_KEYS = 50_000;

    /** Below this it is the rules that are too large, and no user can mend that. */
    private static final int USERS_SHARE = Syntax.MAX_ANNOTATION_BYTES / 2;

    private SizeGuard() {}

    static Optional<Verdict> beforePlanning(NamespaceRequest request) {
        int keys = request.namespace().keys().size();
        return keys > MAX_KEYS && keys > stored(request).size()
                ? Optional.of(new Verdict.Refuse("it would have " + keys
                        + " labels and annotations, which is over nsmith's limit of " + MAX_KEYS + "; remove some"))
                : Optional.empty();
    }

    /** What does not fit even so, the API server refuses itself. */
    static Optional<Verdict> afterPlanning(NamespaceRequest request, Plan plan) {
        return plan.problems().stream()
                .filter(problem -> problem.reason() == Reason.TOO_LARGE || problem.reason() == Reason.NOT_RECORDED)
                .findFirst()
                .filter(problem -> bytes(request.namespace().keys()) > Math.max(USERS_SHARE, bytes(stored(request)))
                        && Syntax.fitsAnnotations(plan.after().keys()))
                .map(problem -> new Verdict.Refuse(
                        "its annotations leave no room for what the rules set, within the limit of 256 KiB for all; shorten them ("
                                + problem.describe() + ")"));
    }

    private static Map<Key, String> stored(NamespaceRequest request) {
        return request.stored() == null ? Map.of() : request.stored().keys();
    }

    private static long bytes(Map<Key, String> keys) {
        return Syntax.annotationBytes(keys) - keys.getOrDefault(Keys.RECORD, "").length();
    }
}
