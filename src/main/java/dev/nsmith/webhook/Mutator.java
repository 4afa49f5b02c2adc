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
import dev.nsmith.util.Shape;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Answers {@code /mutate}: has the request decided, and encodes the result.
 *
 * @param lookupsFor the look-ups for a request with this {@code userInfo}, and this much time left
 * @param onPatch told of each change that is about to be stored
 */
public record Mutator(
        Supplier<Facts> facts,
        BooleanSupplier synced,
        BiFunction<JsonNode, Duration, Lookups> lookupsFor,
        BiConsumer<NamespaceRequest, Verdict.Admit> onPatch)
        implements Endpoint {
    @Override
    public Shape shape() {
        return AdmissionRequest.OF_NAMESPACE;
    }

    @Override
    public AdmissionResponse answer(AdmissionRequest review) throws BadReview {
        return answer(review, lookupsFor.apply(review.userInfo(), review.timeLeft()));
    }

    @Override
    public Optional<AdmissionResponse> answerAtOnce(AdmissionRequest review) throws BadReview {
        try {
            return Optional.of(answer(review, NoLookups.INSTANCE));
        } catch (NoLookups.Needed e) {
            return Optional.empty();
        }
    }

    private AdmissionResponse answer(AdmissionRequest review, Lookups lookups) throws BadReview {
        if (!review.overLimit().isEmpty()) {
            return AdmissionResponse.refuse(review, 413, review.overLimit());
        }
        if (!review.isAbout(Resource.NAMESPACES.kind())) {
            return AdmissionResponse.allow(review);
        }
        NamespaceRequest request = review.toRequest();
        TakeBack takeBack = synced.getAsBoolean() ? TakeBack.EDITS : TakeBack.NOTHING;
        Verdict verdict = Admission.decide(request, facts.get(), takeBack, lookups);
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
        response = response.patching(Patches.of(review.object(), admit.changes()));
        return review.isDryRun() ? response : response.followedBy(() -> onPatch.accept(request, admit));
    }
}
