package dev.nsmith.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.managed.StoredRecord;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Resource;
import dev.nsmith.plan.Change;
import dev.nsmith.plan.Plan;
import dev.nsmith.provision.Provisioner;
import dev.nsmith.provision.Step;
import dev.nsmith.provision.Survey;
import dev.nsmith.util.Json;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out plans in a {@link Sweep} or, as a dry run, lists exactly what that would do. */
public record Backfill(Cluster cluster, Provisioner provisioner, boolean dryRun) implements Sweep.Hands {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Override
    public Optional<Namespace> reread(Namespace namespace) {
        return cluster.get(Resource.NAMESPACES, "", namespace.name()).map(Namespace::from);
    }

    @Override
    public void visit(Plan plan, Outcomes outcomes) {
        String name = plan.after().name();
        Optional<String> blind = provisioner.await(plan, PATIENCE);
        if (dryRun) {
            Survey survey = provisioner.survey(plan);
            List<ObjectChange> objects =
                    survey.steps().stream().map(Step::change).toList();
            outcomes.update(
                    name,
                    outcome -> outcome.and(plan.forgetting(survey.emptied()).changes(), objects, survey.problems()));
        } else {
            try {
                apply(plan, outcomes);
            } catch (ApiException e) {
                // A namespace that was deleted meanwhile stays deleted, and is no failure.
                if (!e.isNotFound()) {
                    throw e;
                }
            }
        }
        blind.ifPresent(why -> outcomes.update(name, outcome -> outcome.failed(why)));
    }

    /** The record lists a kind before the first object of it is made, and until the last is pruned. */
    private void apply(Plan plan, Outcomes outcomes) {
        String name = plan.after().name();
        Namespace stored = patch(plan);
        List<Change> undone = Change.ofKeys(plan.changes()).stream()
                .filter(change -> !Objects.equals(stored.get(change.key()), change.to()))
                .toList();
        outcomes.update(
                name,
                outcome -> outcome.and(
                        plan.changes().stream()
                                .filter(change -> !undone.contains(change))
                                .toList(),
                        List.of(),
                        List.of()));
        if (!undone.isEmpty()) {
            outcomes.update(
                    name,
                    outcome -> outcome.failed("a webhook put back "
                            + undone.get(0).key() + "; see whether a rule in the cluster sets it"));
        }

        Survey survey = provisioner.survey(plan);
        Provisioner.Result result = provisioner.perform(stored, survey.steps());
        outcomes.update(name, outcome -> outcome.and(List.of(), result.done(), List.of()));
        if (result.retry() != null) {
            throw result.retry();
        }
        Stream.concat(survey.problems().stream(), result.refusals().stream()).forEach(problem -> {
            if (problem.reason().isFailure()) {
                outcomes.update(name, outcome -> outcome.failed(problem.describe()));
            } else {
                outcomes.warn(name, List.of(problem));
            }
        });
        if (result.refusals().isEmpty()) {
            Plan tidying = plan.carriedOut(stored).forgetting(survey.emptied());
            patch(tidying);
            outcomes.update(name, outcome -> outcome.and(tidying.changes(), List.of(), List.of()));
        }
    }

    private Namespace patch(Plan plan) {
        if (plan.changes().isEmpty()) {
            return plan.after();
        }
        Namespace stored = send(plan.after().name(), plan.mergePatch());
        // The webhook keeps the stored record for a request that has none. It drops it for one with an empty record.
        if (plan.after().get(Keys.RECORD) == null
                && stored.get(Keys.RECORD) != null
                && plan.changeTo(Keys.RECORD).isPresent()) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", stored.resourceVersion())
                    .putObject("annotations")
                    .put(Keys.RECORD.name(), StoredRecord.emptyText(stored.name()));
            return send(stored.name(), patch);
        }
        return stored;
    }

    private Namespace send(String name, JsonNode patch) {
        return Namespace.from(cluster.patch(Resource.NAMESPACES, "", name, patch));
    }
}
