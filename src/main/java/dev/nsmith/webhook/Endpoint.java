package dev.nsmith.webhook;

import dev.nsmith.util.Shape;
import java.util.Optional;

/** What answers the reviews of one route. */
public interface Endpoint {
    /** How much of a review it reads. */
    Shape shape();

    /** May wait for the API server. */
    AdmissionResponse answer(AdmissionRequest review) throws BadReview;

    /** The same answer, or empty if finding it would mean a wait. */
    default Optional<AdmissionResponse> answerAtOnce(AdmissionRequest review) throws BadReview {
        return Optional.empty();
    }
}
