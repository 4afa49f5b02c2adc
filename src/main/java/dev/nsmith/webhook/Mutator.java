package dev.nsmith.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.admission.Admission;
import dev.nsmith.admission.Lookups;
import dev.nsmith.admission.NamespaceRequest;
import dev.nsmith.admission.Verdict;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.plan.Facts;
import dev.nsmith.plan.TakeBack;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Answers {@code /mutate}: has the request decided, and encodes the result.
 *
 * @param lookupsFor the look-ups for a request with this {@code userInfo}
 * @param onPatch told of each change that is about to be stored
 */
public record Mutator(
        Supplier<Facts> facts,
        BooleanSupplier synced,
        Function<JsonNode, Lookups> lookupsFor,
        BiConsumer<NamespaceRequest, Verdict.Admit> onPatch) {
    AdmissionResponse answer(AdmissionRequest review) throws BadReview {
        if (!review.isAbout(Resource.NAMESPACES.kind())) {
            return AdmissionResponse.allow(review);
        }
        NamespaceRequest request = review.toRequest();
        TakeBack takeBack = synced.getAsBoolean() ? TakeBack.EDITS : TakeBack.NOTHING;
        Verdict verdict = Admission.decide(request, facts.get(), takeBack, lookupsFor.apply(review.userInfo()));
        if (!(verdict instanceof Verdict.Admit admit)) {
            return AdmissionResponse.refuse(review, 403, ((Verdict.Refuse) verdict).reason());
        }
        // So that plan can try a label that the rules in force would undo.
        if (review.isDryRun() && review.fieldManager().equals(Settings.PLAN_FIELD_MANAGER)) {
            return AdmissionResponse.allow(review);
        }
        AdmissionResponse response =
                AdmissionResponse.allow(review).warning(admit.warnings()).auditing(admit.rules());
        if (admit.changes().isEmpty()) {
            return response;
        }
        if (!review.isDryRun()) {
            onPatch.accept(request, admit);
        }
        return response.patching(Patches.of(review.object(), admit.changes()));
    }
}
