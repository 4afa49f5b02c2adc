package dev.nsmith.report;

import dev.nsmith.model.Problem;
import dev.nsmith.reconcile.Outcome;
import java.util.List;

/**
 * The result of {@code plan} or {@code backfill}.
 *
 * @param examined how many namespaces were looked at
 * @param general problems that concern no one namespace
 */
public record Report(int examined, List<Outcome> outcomes, List<Problem> general) {
    public List<Outcome> changed() {
        return outcomes.stream().filter(Outcome::hasChanges).toList();
    }

    public List<Outcome> failed() {
        return outcomes.stream().filter(outcome -> outcome.failure() != null).toList();
    }

    long keys(ChangeType action) {
        return outcomes.stream()
                .flatMap(outcome -> outcome.keyChanges().stream())
                .filter(change -> ChangeType.of(change) == action)
                .count();
    }

    long objects(ChangeType action) {
        return outcomes.stream()
                .flatMap(outcome -> outcome.objects().stream())
                .filter(change -> ChangeType.of(change) == action)
                .count();
    }
}
