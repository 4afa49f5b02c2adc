package dev.nsmith.engine.leader;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.ReadyCondition;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import java.time.Instant;

/** Keeps the objects of a feature that is off from saying that they are in force. One pass will do, since nothing else writes their status. */
public final class TurnedOff {
    private TurnedOff() {}

    public static Subscription report(Cluster cluster, Metrics metrics, Settings settings) {
        WorkQueue<Feature> queue = WorkQueue.of("turned-off", 1, metrics, feature -> {
            ReadyCondition off = ReadyCondition.stalled(
                    Reason.FEATURE_OFF.toString(), "does nothing until " + feature.name() + " is among the --features");
            for (Resource resource : feature.ownKinds()) {
                for (JsonNode object : cluster.discovery().listIfServed(resource.kind(), object -> object)) {
                    ObjectNode status = off.into(
                            Json.object(),
                            object.at("/metadata/generation").asLong(),
                            object.path("status"),
                            Instant.now());
                    if (!object.at("/status/conditions/0/reason").asText().equals(off.reason())) {
                        cluster.patchStatus(
                                resource,
                                Json.namespace(object),
                                Json.name(object),
                                Json.object().set("status", status));
                    }
                }
            }
        });
        settings.known().stream()
                .filter(feature -> !settings.features().contains(feature))
                .map(Feature.class::cast)
                .forEach(queue::add);
        return queue;
    }
}
