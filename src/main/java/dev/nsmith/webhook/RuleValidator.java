package dev.nsmith.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.model.Resource;
import dev.nsmith.rules.Finding;
import dev.nsmith.rules.ParsedRule;
import dev.nsmith.rules.RuleParser;
import java.util.stream.Collectors;

/** Answers {@code /validate}: refuses an invalid NamespaceRule at {@code kubectl apply}, naming each field. */
final class RuleValidator {
    private RuleValidator() {}

    static AdmissionResponse answer(AdmissionRequest review) {
        JsonNode rule = review.object();
        // A rule that got in while nsmith was down must still be open to other edits, such as losing a finalizer.
        boolean sameSpec = review.request().path("oldObject").isObject()
                && rule.path("spec").equals(review.request().path("oldObject").path("spec"));
        if (!review.isAbout(Resource.RULES.kind()) || !rule.isObject() || sameSpec) {
            return AdmissionResponse.allow(review);
        }
        ParsedRule parsed = RuleParser.parse(rule);
        AdmissionResponse reply = parsed.errors().isEmpty()
                ? AdmissionResponse.allow(review)
                : AdmissionResponse.refuse(
                        review,
                        400,
                        parsed.errors().stream().map(Finding::describe).collect(Collectors.joining("; ")));
        return reply.warning(parsed.warnings().stream().map(Finding::describe).toList());
    }
}
