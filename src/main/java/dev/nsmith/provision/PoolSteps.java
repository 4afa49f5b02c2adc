package dev.nsmith.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.hierarchy.Subnamespace;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Resource;
import dev.nsmith.util.Json;

/** The write that puts a Subnamespace in its parent's resource pool, and keeps its other labels. */
final class PoolSteps {
    private static final Resource SUBNAMESPACES = new Resource(Subnamespace.KIND, Subnamespace.PLURAL, true);

    private PoolSteps() {}

    static Step join(Subnamespace child, Cluster cluster) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("resourceVersion", child.resourceVersion())
                .putObject("labels")
                .put(Subnamespace.POOL_LABEL, "true");
        return new Step(
                new ObjectChange(
                        ObjectChange.Action.UPDATE,
                        Subnamespace.KIND,
                        child.namespace(),
                        child.name(),
                        "resource pool"),
                Owner.HIERARCHY,
                0,
                () -> cluster.patch(SUBNAMESPACES, child.namespace(), child.name(), patch),
                error -> Obstacles.failure(
                        Owner.HIERARCHY,
                        "cannot add Subnamespace " + child.name() + " to the pool: " + error.getMessage()));
    }
}
