package dev.nsmith.provision;

import dev.nsmith.brokers.Brokers;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.controller.EventRecorder;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Problem;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a survey's steps, and tells of them. */
record Performer(Inventory inventory, EventRecorder events, Metrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(Performer.class);

    /** A step that fails holds up no other, except that nothing of its kind is pruned until the successor stands. */
    Provisioner.Result perform(Namespace namespace, List<Step> steps) {
        List<ObjectChange> done = new ArrayList<>();
        List<Problem> refusals = new ArrayList<>();
        Set<Kind> failedKinds = new HashSet<>();
        ApiException retry = null;
        for (Step step : steps) {
            ObjectChange change = step.change();
            if (change.action() == ObjectChange.Action.DELETE && failedKinds.contains(change.kind())) {
                continue;
            }
            try {
                step.write().run();
                done.add(change);
                LOG.info("namespace {}: {}", namespace.name(), change.summary());
            } catch (ApiException e) {
                failedKinds.add(change.kind());
                retry = e.isTransient() ? e : retry;
                if (!e.isConflict()) {
                    metrics.failed("objects");
                    refusals.add(step.refusal().apply(e));
                }
            }
        }
        announceBrokers(namespace, steps, done);
        return new Provisioner.Result(done, refusals, retry);
    }

    private void announceBrokers(Namespace namespace, List<Step> steps, List<ObjectChange> done) {
        List<ObjectChange> tried = steps.stream()
                .filter(step -> step.owner().equals(Brokers.OWNER))
                .map(Step::change)
                .toList();
        EventRecorder.InvolvedObject subject = EventRecorder.InvolvedObject.of(namespace);
        tried.stream()
                .filter(change -> done.contains(change) && change.action() == ObjectChange.Action.CREATE)
                .forEach(change -> events.happened(subject, Brokers.createdReason(change.kind()), change.summary()));
        if (!tried.isEmpty() && done.containsAll(tried) && servesEveryBrokerKind(namespace)) {
            events.happened(subject, Brokers.SUCCESS_REASON, "Namespace reconciled: " + namespace.name());
        }
    }

    private boolean servesEveryBrokerKind(Namespace namespace) {
        return Brokers.of(namespace).stream()
                .allMatch(object -> inventory.shelf(object.kind()).resource().isPresent());
    }
}
