package dev.nsmith.engine.webhook;

import dev.nsmith.core.admission.Admission;
import dev.nsmith.core.admission.Lookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Answers {@code /mutate}: has the request decided, and encodes the result.
 *
 * @param onPatch told of each change that is about to be stored
 */
public record Mutator(
        Supplier<Facts> facts,
        BooleanSupplier synced,
        Function<AdmissionRequest, Lookups> lookupsFor,
        BiConsumer<NamespaceRequest, Verdict.Admit> onPatch)
        implements Endpoint {
    @Override
    public Shape shape() {
        return AdmissionRequest.OF_NAMESPACE;
    }

    @Override
    public AdmissionResponse answer(AdmissionRequest review) throws BadReview {
        if (!review.overLimit().isEmpty()) {
            return AdmissionResponse.refuse(review, 413, review.overLimit());
        }
        if (!review.isAbout(Resource.NAMESPACES.kind())) {
            return AdmissionResponse.allow(review);
        }
        Facts now = facts.get();
        NamespaceRequest sent = review.toRequest();
        boolean isNameless = sent.namespace().name().isEmpty();
        // With neither a name nor generateName, the API server refuses the create itself.
        if (isNameless && (review.generateName().isEmpty() || now.settings().excludesAllFrom(review.generateName()))) {
            return AdmissionResponse.allow(review);
        }
        String newName = isNameless ? freeName(review.generateName(), now.tree()) : "";
        NamespaceRequest request = isNameless
                ? sent.with(Namespace.named(newName, sent.namespace().keys()).withNameLabel())
                : sent;
        TakeBack takeBack = synced.getAsBoolean() ? TakeBack.EDITS : TakeBack.NOTHING;
        Verdict verdict = Admission.decide(request, now, takeBack, lookupsFor.apply(review));
        if (verdict instanceof Verdict.Refuse refusal) {
            return AdmissionResponse.refuse(review, refusal.alreadyExists() ? 409 : 403, refusal.reason());
        }
        Verdict.Admit admit = (Verdict.Admit) verdict;
        // So that plan can try a label that the rules in force would undo.
        if (review.isDryRun() && review.fieldManager().equals(Settings.PLAN_FIELD_MANAGER)) {
            return AdmissionResponse.allow(review);
        }
        AdmissionResponse response =
                AdmissionResponse.allow(review).warning(admit.warnings()).auditing(admit.rules());
        if (admit.changes().isEmpty() && newName.isEmpty()) {
            return response;
        }
        response = response.patching(Patches.of(review.object(), admit.changes(), newName));
        return review.isDryRun() || admit.changes().isEmpty()
                ? response
                : response.followedBy(() -> onPatch.accept(request, admit));
    }

    /** The API server would draw such a name only after admission, when no rule could judge it any more. */
    private static String freeName(String prefix, Tree taken) {
        String letters = "bcdfghjklmnpqrstvwxz2456789";
        StringBuilder name = new StringBuilder(prefix.substring(0, Math.min(58, prefix.length())));
        ThreadLocalRandom.current().ints(5, 0, letters.length()).forEach(index -> name.append(letters.charAt(index)));
        return taken.get(name.toString()) == null ? name.toString() : freeName(prefix, taken);
    }
}
