package dev.nsmith.core.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.rules.BuiltInKinds;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Why an object is not as it should be, each time with the remedy. */
public final class ObjectProblems {
    private static final Pattern VERB_DENIED = Pattern.compile("cannot [a-z]+ resource \"");

    private ObjectProblems() {}

    /** Empty if the kind can be written, or if that is not known yet. */
    public static Optional<Problem> withKind(Kind kind, Observed.Cache cache, Owner owner) {
        Resource resource = cache.resource();
        if (cache.isClusterScoped() && owner.isRule()) {
            return Optional.of(
                    owner.problem(Reason.INVALID, kind + " is cluster-scoped; resources must be namespaced"));
        }
        String version = kind.version().isEmpty() ? "" : " at " + kind.version();
        return switch (cache.status()) {
            case STARTING, SYNCED, BROKEN -> Optional.empty();
            case MISSING ->
                Optional.of(owner.problem(
                        Reason.KIND_MISSING,
                        "the cluster does not serve " + kind + version + "; " + BuiltInKinds.remedy(kind)));
            case FORBIDDEN ->
                Optional.of(owner.problem(
                        Reason.FORBIDDEN, "RBAC does not let nsmith watch " + kind + grant(owner, resource, "")));
        };
    }

    /** The same, for one name. Secrets can be granted a name at a time. */
    public static Optional<Problem> withName(DesiredObject.Id id, Kind kind, Observed.Cache cache, Owner owner) {
        return kind.equals(Kind.SECRET) && !id.name().isEmpty() && cache.withholds(id.name())
                ? Optional.of(owner.problem(
                        Reason.FORBIDDEN,
                        "RBAC does not let nsmith use " + id
                                + grant(owner, Resource.SECRETS, "").replace("NAME", id.name())))
                : withKind(kind, cache, owner);
    }

    /** For work that cannot be done now: reports the obstacle if there is one, and otherwise waits. */
    public static ObjectAction reportOrWait(Optional<Problem> obstacle, Owner owner, Kind kind, CacheStatus status) {
        return obstacle.isPresent()
                ? new ObjectAction.Report(owner, obstacle.get())
                : new ObjectAction.Wait(owner, kind, status);
    }

    /** Puts the server's refusal into words. */
    public static Problem refused(ObjectAction.Request request, int code, String message) {
        Owner owner = request.owner();
        JsonNode body = request instanceof ObjectAction.Write write ? write.body() : MissingNode.getInstance();
        String what = (request instanceof ObjectAction.Read ? "read " : body.isMissingNode() ? "prune " : "write ")
                + request.id();
        String role = clusterRoleOf(body);
        // Quotas and other people's webhooks answer 403 too. Binding a role that does not exist is answered with 404.
        boolean denied = code == 403 && VERB_DENIED.matcher(message).find();
        boolean escalates = (code == 403 && message.contains("attempting to grant RBAC"))
                || (code == 404 && message.contains(Kind.RBAC));
        String remedy = denied || escalates ? grant(owner, request.resource(), role) : "";
        if (escalates && role.isEmpty() && owner.isRule()) {
            remedy =
                    " (nsmith may grant only what it holds itself; bind a ClusterRole, with --allow-bind, or see --allow-roles)";
        }
        return owner.problem(
                remedy.isEmpty() ? Reason.PROVISIONING_FAILED : Reason.FORBIDDEN,
                "cannot " + what + remedy + ": " + Text.shorten(Secrets.scrub(message, body), 300));
    }

    /** The ClusterRole that a binding gives. Empty for any other object. */
    public static String clusterRoleOf(JsonNode object) {
        return object.at("/roleRef/kind").asText().equals("ClusterRole")
                ? object.at("/roleRef/name").asText()
                : "";
    }

    public static Problem unread(ObjectAction.Read read) {
        return read.owner()
                .problem(
                        Reason.TOO_LARGE,
                        "the objects here that need a look are over the limit of 2 MiB for one pass, so the rest follow in later ones");
    }

    static ObjectAction foreign(DesiredObject desired) {
        boolean adoptable = desired.owner().isRule() && !desired.isCreateOnly() && !desired.adopt();
        return report(
                desired.owner(),
                Reason.FOREIGN_OBJECT,
                "someone else made " + desired.id() + ", so it is left alone"
                        + (adoptable ? "; delete it, or set adopt: true" : ""));
    }

    static ObjectAction withheld(DesiredObject desired, Owner incumbent) {
        return report(
                desired.owner(),
                Reason.FOREIGN_OBJECT,
                desired.id() + " is left as it is, since its mark names " + Text.shorten(incumbent.toString(), 100)
                        + ", which is not applied here; check that rule and the values that it needs, or delete the object");
    }

    static ObjectAction changedEarlier(DesiredObject desired) {
        return report(
                desired.owner(),
                Reason.FOREIGN_OBJECT,
                "someone changed " + desired.id()
                        + ", which nsmith 0.1.0 made from stringData, so it is left alone; delete it to get the rule's values");
    }

    static ObjectAction terminating(DesiredObject desired, JsonNode live) {
        String finalizers = Text.shorten(String.join(", ", Json.stringList(live.at("/metadata/finalizers"))), 200);
        return report(
                desired.owner(),
                Reason.TERMINATING,
                desired.id() + " was deleted, and is made anew once its finalizers are gone: " + finalizers);
    }

    static ObjectAction retained(Owner owner, DesiredObject.Id id) {
        return report(
                owner,
                Reason.RETAINED,
                id
                        + " is no longer wanted, but stays since it holds data; delete it yourself, or have the rule want it once more with the annotation "
                        + DesiredObject.PRUNE + ": \"true\"");
    }

    static ObjectAction inDoubt(Owner owner, DesiredObject.Id id) {
        return report(
                owner,
                Reason.RETAINED,
                id
                        + " stays as it is, since a value or the creator that its rule needs is missing or invalid here; supply that, or delete the object as an administrator");
    }

    static ObjectAction unseen(OwnedKind owned) {
        return report(
                owned.owner(),
                Reason.RETAINED,
                (owned.name().isEmpty()
                                ? "its " + owned.kind().name() + " objects"
                                : new DesiredObject.Id(owned.kind(), owned.name()).toString())
                        + " may still be here, but RBAC does not let nsmith see that; grant it again, or run nsmith backfill --prune as an administrator");
    }

    static ObjectAction tooLarge(DesiredObject desired) {
        return report(
                desired.owner(),
                Reason.TOO_LARGE,
                desired.id()
                        + " is left alone: its annotations have no room for our mark and the values that it would replace; set prune: false to record none");
    }

    static ObjectAction restoring(DesiredObject desired) {
        return report(
                desired.owner(),
                Reason.WAITING_FOR_RESTORE,
                desired.id() + " waits until Velero has had ten minutes to restore it");
    }

    public static ObjectAction.Report report(Owner owner, Reason reason, String message) {
        return new ObjectAction.Report(owner, owner.problem(reason, message));
    }

    public static String grant(Owner owner, @Nullable Resource resource, String role) {
        if (!owner.isRule()) {
            return setting("features", "--features " + owner.name());
        }

        if (!role.isEmpty()) {
            return setting("allowBind", "--allow-bind " + role);
        }

        String kind = "--allow-kind " + (resource == null ? "RESOURCE.GROUP" : resource);
        return switch (String.valueOf(resource)) {
            case "secrets" -> setting("allowSecrets or allowKinds", "--allow-secret NAME or " + kind);
            case "roles." + Kind.RBAC -> setting("allowRoles or allowKinds", "--allow-roles or " + kind);
            case "rolebindings." + Kind.RBAC ->
                setting("allowBind or allowKinds", "--allow-bind CLUSTERROLE or " + kind);
            default -> setting("allowKinds", kind);
        };
    }

    /** It gives no command to paste, since that would drop the installation's other settings. */
    public static String setting(String chartValue, String flag) {
        return " (grant it in the chart's " + chartValue + ", or add " + flag + " to your flags for manifests)";
    }
}
