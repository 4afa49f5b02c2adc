package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.ObjectChange.Action;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Shape;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a request: creates, updates or deletes one replica, or finds it as it should be. */
final class ReplicaWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaWriter.class);

    private final Cluster cluster;
    private final HubCache hub;
    private final PolicyStatusWriter status;
    final DeletionCheck deletionCheck;

    ReplicaWriter(Cluster cluster, HubCache hub, PolicyStatusWriter status) {
        this.cluster = cluster.reading(Shape.ALL);
        this.hub = hub;
        this.status = status;
        this.deletionCheck = new DeletionCheck(hub);
    }

    /** The slot is the cluster's namespace and the name {@code rootNamespace.rootName}. Returns whether it wrote. */
    boolean sync(Ref slot) {
        Ref root = slot.root().orElseThrow();
        Propagation propagation = new Propagation(root, hub);
        Action action = propagation.action(slot.namespace(), hub.policy(slot)).orElse(null);
        if (action == Action.CREATE) {
            cluster.create(hub.policyResource(), propagation.replica(slot.namespace()));
        } else if (action != null) {
            // If it is gone already, its deletion is on the way through the watch and makes a new request.
            action = cluster.get(hub.policyResource(), slot.namespace(), slot.name())
                    .flatMap(stored -> change(root, stored))
                    .orElse(null);
        }
        if (action != null) {
            LOG.info("policy {}: {}d the replica in {}", root, action, slot.namespace());
            if (hub.policy(root) instanceof Root existing) {
                status.wrote(existing, slot.namespace(), action);
            }
        }
        return action != null;
    }

    /** Decides again, on the version that the write is conditional on. */
    private Optional<Action> change(Ref root, ObjectNode stored) {
        String clusterName = Ref.of(stored).namespace();
        Policy existing = Policy.from(stored);
        Propagation propagation = new Propagation(root, hub);
        Optional<Action> needed = propagation.action(clusterName, existing);
        needed.ifPresent(action -> {
            if (action == Action.DELETE && !deletionCheck.passes(root)) {
                throw ApiException.stale("the caches are behind the API server");
            }
            if (!propagation.delay(clusterName, existing).isZero()) {
                throw ApiException.stale(
                        "the decisions of a Placement are being rewritten, or list fewer clusters than its status says; try again later");
            }
            if (action == Action.UPDATE) {
                cluster.update(hub.policyResource(), propagation.repaired(stored));
            } else {
                cluster.delete(hub.policyResource(), stored);
            }
        });
        return needed;
    }
}
