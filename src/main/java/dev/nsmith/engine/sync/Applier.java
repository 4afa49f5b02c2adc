package dev.nsmith.engine.sync;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.Mark;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ProvisionedObject;
import dev.nsmith.core.objects.StoredForms;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Resource;
import java.math.BigDecimal;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a write that a {@link Diff} decided on. It decides nothing itself. */
public final class Applier {
    private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

    private Applier() {}

    /** Returns the change as the server made it. {@code confirm} runs before each request, and throws to stop it. */
    static ObjectChange apply(ObjectAction.Write write, Cluster unconfirmed, Runnable confirm, StoredForms forms) {
        try {
            return send(write, unconfirmed, confirm, forms);
        } catch (ApiException e) {
            if (e.isTransient() || e.isAfterWrites() || !write.leavesOutdatedRights()) {
                throw e;
            }
            Cluster cluster = unconfirmed.gated(confirm);
            // A replacement has deleted it already.
            ObjectChange change = write.change();
            if (cluster.get(write.resource(), change.namespace(), change.name()).isPresent()) {
                cluster.delete(write.resource(), write.live());
            }
            throw e.afterWrites("the outdated copy was deleted");
        }
    }

    private static ObjectChange send(
            ObjectAction.Write write, Cluster unconfirmed, Runnable confirm, StoredForms forms) {
        Cluster cluster = unconfirmed.gated(confirm);
        Resource resource = write.resource();
        ObjectNode stored = switch (write.verb()) {
            case CREATE -> cluster.create(resource, write.body());
            case UPDATE -> cluster.update(resource, write.body());
            case RELEASE -> release(write, cluster);
            case PATCH, WITHDRAW ->
                cluster.patch(
                        resource, write.change().namespace(), write.change().name(), write.body());
            case DELETE -> {
                cluster.delete(resource, write.live());
                yield Json.object();
            }
            case REPLACE -> {
                // Where it can be asked, the server first shows that it would take the new one.
                dryRun(write, cluster);
                cluster.delete(resource, withoutFinalizers(write, cluster));
                // Once the old one is gone, no second thought may leave its place empty.
                yield write.leavesOutdatedRights()
                        ? unconfirmed.create(resource, write.body())
                        : createOrPutBack(write, unconfirmed);
            }
        };
        ProvisionedObject ours = write.takesBack() || write.verb() == ObjectAction.Verb.PATCH
                ? null
                : ProvisionedObject.from(resource.kind(), stored);
        if (ours != null && !ours.digest().equals(ours.mark().wanted())) {
            forms.add(ours.mark().wanted(), ours.digest());
            // So that after a restart a dry run is enough to tell.
            if (Mark.noteStoredForm(stored)) {
                cluster.update(resource, stored);
            }
        }
        return write.changeGiven(stored);
    }

    /** The change as the server would make it. Throws if that would be refused. */
    public static ObjectChange dryRun(ObjectAction.Write write, Cluster cluster) {
        return switch (write.verb()) {
            case PATCH, WITHDRAW, DELETE -> write.change();
            case CREATE -> write.changeGiven(cluster.tryCreate(write.resource(), write.body()));
            case UPDATE, RELEASE ->
                write.change().fields().isEmpty()
                        ? write.change()
                        : write.changeGiven(cluster.tryUpdate(write.resource(), write.body()));
            case REPLACE -> {
                if (!write.resource().names().isEmpty()) {
                    // No twin can be tried where only one name is granted.
                    requireRoom(write, cluster);
                    yield write.change();
                }
                ObjectNode twin = write.body().deepCopy();
                twin.withObjectProperty("metadata")
                        .put("generateName", "nsmith-dry-run-")
                        .remove("name");
                yield write.changeGiven(cluster.tryCreate(write.resource(), twin));
            }
        };
    }

    /** A quota counts a deleted object for a while yet, so one that is merely full refuses the replacement too. */
    private static void requireRoom(ObjectAction.Write write, Cluster cluster) {
        for (JsonNode quota : cluster.list(Resource.QUOTAS, write.change().namespace(), "", quota -> quota)) {
            Map<String, BigDecimal> used = Quantities.parse(quota.at("/status/used"));
            Quantities.parse(quota.at("/status/hard")).forEach((name, limit) -> {
                if (name.replace("count/", "").equals(write.resource().toString())
                        && used.getOrDefault(name, limit).compareTo(limit) >= 0) {
                    throw new ApiException(
                            400,
                            "it must be made anew, but ResourceQuota "
                                    + Json.name(quota) + " has no room in " + name
                                    + ", so the old one stays");
                }
            });
        }
    }

    /** A tenant's finalizer must not keep a restriction from being made anew. */
    private static JsonNode withoutFinalizers(ObjectAction.Write write, Cluster cluster) {
        ObjectNode freed = write.live().deepCopy();
        return DesiredObject.effectOf(write.change().kind(), "") == DesiredObject.Effect.RESTRICTS
                        && freed.withObjectProperty("metadata").remove("finalizers") != null
                ? cluster.update(write.resource(), freed)
                : write.live();
    }

    private static ObjectNode createOrPutBack(ObjectAction.Write write, Cluster cluster) {
        try {
            return cluster.create(write.resource(), write.body());
        } catch (ApiException e) {
            ObjectNode old = write.live().deepCopy();
            old.withObjectProperty("metadata").retain("name", "namespace", "labels", "annotations", "ownerReferences");
            try {
                cluster.create(write.resource(), old);
            } catch (ApiException also) {
                if (also.isAlreadyExists() || (also.isStale() && also.code() != 409)) {
                    // The create was stored after all, or the namespace is going.
                    throw e;
                }
                LOG.warn(
                        "namespace {}: {} is deleted, and could not be put back",
                        write.change().namespace(),
                        write.id());
                throw e.afterWrites("the old one is deleted, and could not be put back");
            }
            throw e.afterWrites("the old one was put back");
        }
    }

    /** If the old values are refused, as by an immutable object, the lock still goes. The mark keeps those values. */
    private static ObjectNode release(ObjectAction.Write write, Cluster cluster) {
        try {
            return cluster.update(write.resource(), write.body());
        } catch (ApiException e) {
            ObjectNode unlocked = write.live().deepCopy();
            if (!e.isTransient() && unlocked.withObject("/metadata/labels").remove(DesiredObject.LOCKED) != null) {
                cluster.update(write.resource(), unlocked);
            }
            throw e;
        }
    }
}
