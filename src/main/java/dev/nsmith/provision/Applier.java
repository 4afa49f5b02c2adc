package dev.nsmith.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.model.Resource;
import dev.nsmith.objects.Diff;
import dev.nsmith.objects.Mark;
import dev.nsmith.objects.ObjectAction;

/** Sends a write that a {@link Diff} decided on. It decides nothing itself. */
public final class Applier {
    private Applier() {}

    public static void apply(ObjectAction.Write write, Cluster cluster) {
        Resource resource = write.resource();
        switch (write.verb()) {
            case CREATE -> noteStoredForm(cluster.create(resource, write.body()), resource, cluster);
            case UPDATE -> noteStoredForm(cluster.update(resource, write.body()), resource, cluster);
            case PATCH ->
                cluster.patch(
                        resource, write.change().namespace(), write.change().name(), write.body());
            case DELETE -> cluster.delete(resource, write.live());
            case REPLACE -> {
                // The old one goes only once the server has shown that it would take the new.
                cluster.tryCreate(resource, write.body());
                cluster.delete(resource, write.live());
                noteStoredForm(cluster.create(resource, write.body()), resource, cluster);
            }
        }
    }

    /** So that a restart knows it without a write. */
    private static void noteStoredForm(ObjectNode stored, Resource resource, Cluster cluster) {
        if (Mark.noteStoredForm(stored)) {
            cluster.update(resource, stored);
        }
    }
}
