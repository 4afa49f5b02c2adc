package dev.nsmith.batch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.objects.Fields;
import dev.nsmith.objects.Mark;
import dev.nsmith.objects.ObjectAction;
import dev.nsmith.plan.Change;
import dev.nsmith.report.NamespaceResult;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code plan} warns of before they hurt. */
public final class PlanWarnings {
    /** These wrote once, by hand, and will not write again. */
    private static final Set<String> ONE_OFF = Set.of(
            Settings.NAME,
            "kubectl-create",
            "kubectl-label",
            "kubectl-annotate",
            "kubectl-edit",
            "kubectl-patch",
            "kubectl-replace");

    private PlanWarnings() {}

    /** Whether the plan touches a value that exists, which alone can have another manager. */
    public static boolean overwrites(NamespaceResult result) {
        return result.keyChanges().stream().anyMatch(change -> change.from() != null);
    }

    /** The changed keys that another field manager owns, given the whole Namespace object. */
    public static List<Problem> otherManagers(NamespaceResult result, JsonNode namespace) {
        List<Problem> problems = new ArrayList<>();
        for (JsonNode entry : namespace.path("metadata").path("managedFields")) {
            String manager = entry.path("manager").asText();
            for (Change change : result.keyChanges()) {
                JsonNode section = entry.path("fieldsV1")
                        .path("f:metadata")
                        .path("f:" + change.key().section().field());
                if (!ONE_OFF.contains(manager)
                        && section.has("f:" + change.key().name())) {
                    problems.add(
                            fight(change.reason().owner(), manager, change.key().toString()));
                }
            }
        }
        return problems;
    }

    /** For the first write to a field of someone else's object: who else writes its fields, and which of them will not return. */
    static List<Problem> adoption(ObjectAction.Write write) {
        Mark mark = Mark.on(write.body());
        Mark old = Mark.on(write.live());
        if (mark == null || !mark.adopted() || write.takesBack()) {
            return List.of();
        }
        List<ObjectChange.FieldChange> replaced = write.change().fields().stream()
                .filter(field -> !field.from().isMissingNode())
                .filter(field -> old == null || !old.fields().pointers().contains(field.path()))
                .toList();
        List<Problem> problems = new ArrayList<>();
        if (old != null && !old.replaced().isEmpty() && !mark.replaced().isObject()) {
            problems.add(write.owner()
                    .problem(
                            Reason.NOT_RECORDED,
                            "this forgets the old values of " + write.id() + ", which will then never return"));
        }
        for (JsonNode entry : write.live().at("/metadata/managedFields")) {
            String manager = entry.path("manager").asText();
            String owned = names(replaced.stream()
                    .filter(field -> !entry.at("/fieldsV1" + field.path().replace("/", "/f:"))
                            .isMissingNode()));
            if (!ONE_OFF.contains(manager) && !owned.isEmpty()) {
                problems.add(fight(write.owner(), manager, owned + " of " + write.id()));
            }
        }
        String lost = names(
                replaced.stream().filter(field -> !mark.replaced().has(field.path()) && !Fields.isSet(field.path())));
        if (!lost.isEmpty()) {
            problems.add(write.owner()
                    .problem(
                            Reason.NOT_RECORDED,
                            "adopting " + write.id() + " replaces " + lost
                                    + " for good: that is not recorded, and will not return; back it up first"));
        }
        return problems;
    }

    private static String names(Stream<ObjectChange.FieldChange> fields) {
        return fields.map(ObjectChange.FieldChange::name).collect(Collectors.joining(", "));
    }

    private static Problem fight(Owner owner, String manager, String what) {
        return owner.problem(
                Reason.OTHER_MANAGER,
                "field manager " + Text.quote(manager) + " owns " + what
                        + ", and the two would fight; change it there, or make that tool ignore it");
    }

    /** The running Pods that a new Pod Security level would refuse, as a server-side dry run reports them. */
    public static List<Problem> refusedPods(NamespaceResult result, Cluster cluster) {
        ObjectNode patch = Json.object();
        result.changes().stream()
                .filter(change ->
                        change.key().isLabel() && change.key().name().startsWith("pod-security.kubernetes.io/enforce"))
                .forEach(change ->
                        patch.withObject("/metadata/labels").put(change.key().name(), change.to()));
        try {
            return patch.isEmpty()
                    ? List.of()
                    : cluster
                            .tryPatch(Resource.NAMESPACES, result.namespace(), patch, Settings.PLAN_FIELD_MANAGER)
                            .stream()
                            .map(warning -> Problem.of(Reason.POD_SECURITY, warning))
                            .toList();
        } catch (ApiException e) {
            return List.of(
                    Problem.of(Reason.POD_SECURITY, "could not try the new Pod Security level: " + e.getMessage()));
        }
    }
}
