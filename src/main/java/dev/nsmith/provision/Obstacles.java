package dev.nsmith.provision;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.brokers.Brokers;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.model.Resource;
import dev.nsmith.util.Text;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Why an object is not as it should be, each time with the remedy. */
public final class Obstacles {
    private static final Pattern VERB_DENIED = Pattern.compile("cannot [a-z]+ resource \"");

    private Obstacles() {}

    /** Empty if the kind can be written, or if that is not known yet. */
    static Optional<Problem> toKind(Inventory.Shelf shelf, Owner owner) {
        Kind kind = shelf.kind();
        Resource resource = shelf.watch().resource().orElse(null);
        if (resource != null && !resource.namespaced() && owner.isRule()) {
            return Optional.of(
                    failure(owner, Reason.INVALID, kind + " is cluster-scoped; resources must be namespaced"));
        }
        return switch (shelf.watch().status()) {
            case STARTING, SYNCED, BROKEN -> Optional.empty();
            case MISSING ->
                Optional.of(failure(
                        owner,
                        Reason.KIND_MISSING,
                        "the cluster does not serve " + kind + (kind.version().isEmpty() ? "" : " at " + kind.version())
                                + "; install its CRD"));
            case FORBIDDEN ->
                Optional.of(failure(
                        owner,
                        Reason.FORBIDDEN,
                        "RBAC does not let nsmith watch " + kind + grant(owner, resource, null)));
        };
    }

    static Problem refusal(DesiredObject desired, Resource resource, ApiException error) {
        String remedy = remedy(desired, resource, error);
        return failure(
                desired.owner(),
                remedy.isEmpty() ? Reason.PROVISIONING_FAILED : Reason.FORBIDDEN,
                "cannot write " + desired.id() + remedy + ": " + Text.shorten(error.getMessage(), 300));
    }

    /** Empty unless RBAC refused. Quotas and other people's webhooks answer 403 too. */
    private static String remedy(DesiredObject desired, Resource resource, ApiException error) {
        if (error.isForbidden() && VERB_DENIED.matcher(error.getMessage()).find()) {
            return grant(desired.owner(), resource, desired);
        }
        // Binding a role that does not exist, without the bind verb, is answered with 404.
        boolean escalates = (error.isForbidden() && error.getMessage().contains("attempting to grant RBAC"))
                || (error.isNotFound() && error.getMessage().contains(Kind.RBAC));
        if (!escalates) {
            return "";
        }
        return clusterRoleOf(desired).isEmpty() && desired.owner().isRule()
                ? " (nsmith may grant only what it holds itself; bind a ClusterRole, with --allow-bind)"
                : grant(desired.owner(), resource, desired);
    }

    private static String clusterRoleOf(DesiredObject desired) {
        JsonNode role = desired.manifest().path("roleRef");
        return role.path("kind").asText().equals("ClusterRole")
                ? role.path("name").asText()
                : "";
    }

    static Problem failure(Owner owner, String message) {
        return failure(owner, Reason.PROVISIONING_FAILED, message);
    }

    static Problem foreign(DesiredObject desired) {
        boolean adoptable = desired.owner().isRule() && !desired.isCreateOnly() && !desired.adopt();
        return desired.owner()
                .problem(
                        Reason.FOREIGN_OBJECT,
                        "someone else made " + desired.id() + ", so it is left alone"
                                + (adoptable ? "; delete it, or set adopt: true" : ""));
    }

    static Problem restoring(DesiredObject desired) {
        return desired.owner()
                .problem(
                        Reason.WAITING_FOR_RESTORE,
                        desired.id() + " waits until Velero has had ten minutes to restore it");
    }

    private static Problem failure(Owner owner, Reason reason, String message) {
        return owner.problem(owner.equals(Brokers.OWNER) ? Reason.NAMESPACE_RECONCILE_FAILURE : reason, message);
    }

    private static String grant(Owner owner, @Nullable Resource resource, @Nullable DesiredObject desired) {
        String role = desired == null ? "" : clusterRoleOf(desired);
        String flag = role.isEmpty()
                ? "--allow-kind " + (resource == null ? "RESOURCE.GROUP" : resource)
                : "--allow-bind " + role;
        return " (grant it with nsmith manifests " + (owner.isRule() ? flag : "--features " + owner.name()) + ")";
    }
}
