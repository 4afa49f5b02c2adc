package dev.nsmith.feature.views;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.feature.hierarchy.Subnamespace;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Selection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ClusterRole and binding that let a child's people see its Subnamespace and its cluster quota. */
public final class Views implements Feature {
    private static final Input<Grant> GRANTS =
            Input.of(Selection.all(Kind.ROLE_BINDING), Grant::from, Grant::namespace, false);
    private static final Owner OWNER = Owner.feature("views");
    static final Kind ROLE = new Kind(Kind.RBAC, "v1", "ClusterRole");
    static final Kind BINDING = new Kind(Kind.RBAC, "v1", "ClusterRoleBinding");

    record Subject(String kind, String name) {}

    /** One of a ClusterRole's rules. */
    record Right(List<String> apiGroups, List<String> resources, List<String> resourceNames, List<String> verbs) {}

    /** The people whom one RoleBinding names, or only the first of them if it is {@code cut}. */
    record Grant(String namespace, List<Subject> subjects, boolean cut) {
        private static final int MAX_PEOPLE = 1000;
        private static final int MAX_NAME = 512;

        /** Null for a binding that names nobody but Kubernetes' own users and ServiceAccounts. */
        static @Nullable Grant from(JsonNode binding) {
            List<Subject> people = binding.path("subjects")
                    .valueStream()
                    .map(subject -> new Subject(
                            subject.path("kind").asText(), subject.path("name").asText()))
                    .filter(subject -> List.of("User", "Group").contains(subject.kind())
                            && !subject.name().startsWith("system:"))
                    .toList();
            List<Subject> kept = people.stream()
                    .filter(subject -> subject.name().length() <= MAX_NAME)
                    .limit(MAX_PEOPLE)
                    .toList();
            return people.isEmpty() ? null : new Grant(Json.namespace(binding), kept, kept.size() < people.size());
        }
    }

    @Override
    public String name() {
        return OWNER.name();
    }

    @Override
    public boolean needsTrees() {
        return true;
    }

    @Override
    public List<Input<?>> objectInputs() {
        return List.of(GRANTS);
    }

    @Override
    public Set<Kind> prunedKinds() {
        return Set.of(ROLE, BINDING);
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        if (!plan.position().isMember()) {
            return Desired.NOTHING;
        }
        CacheStatus status = inventory.status(GRANTS);
        if (status.isKnown()) {
            Problem cut = OWNER.problem(
                    Reason.TOO_LARGE,
                    "a RoleBinding here names more than " + Grant.MAX_PEOPLE + " people, or a name of over "
                            + Grant.MAX_NAME + " characters, and views leave those out; bind a group");
            boolean isCut = inventory.in(GRANTS, plan.after().name()).anyMatch(Grant::cut);
            return new Desired(
                    of(plan.after(), plan.position(), name -> inventory.in(GRANTS, name)),
                    Set.of(),
                    isCut ? List.of(new ObjectAction.Report(OWNER, cut)) : List.of());
        }
        Problem forbidden = OWNER.problem(
                Reason.PROVISIONING_FAILED,
                "RBAC does not let nsmith watch RoleBindings" + ObjectProblems.setting("features", "--features views"));
        ObjectAction why = status == CacheStatus.FORBIDDEN
                ? new ObjectAction.Report(OWNER, forbidden)
                : new ObjectAction.Wait(OWNER, Kind.ROLE_BINDING, status);
        return new Desired(List.of(), Set.of(OWNER), List.of(why));
    }

    static List<DesiredObject> of(Namespace namespace, Position position, Function<String, Stream<Grant>> grantsIn) {
        if (position.place() != Position.Place.CHILD) {
            return List.of();
        }
        String name = namespace.name();
        ObjectNode role = owned(namespace);
        role.putArray("rules")
                .add(rule(Subnamespace.KIND.group(), Subnamespace.PLURAL, name, List.of("get")))
                .add(rule("quota.openshift.io", "clusterresourcequotas", name, List.of("get", "list")));

        ObjectNode binding = owned(namespace);
        binding.putObject("roleRef")
                .put("apiGroup", ROLE.group())
                .put("kind", ROLE.name())
                .put("name", viewName(name));
        ArrayNode subjects = binding.putArray("subjects");
        Stream.concat(Stream.of(name), position.ancestors().stream())
                .flatMap(grantsIn)
                .flatMap(grant -> grant.subjects().stream())
                .distinct()
                .sorted(Comparator.comparing(Subject::kind).thenComparing(Subject::name))
                .forEach(subject -> subjects.addObject()
                        .put("apiGroup", ROLE.group())
                        .put("kind", subject.kind())
                        .put("name", subject.name()));

        DesiredObject view = new DesiredObject(ROLE, role, OWNER, DesiredObject.Upkeep.REPAIR_AND_PRUNE, false);
        return List.of(
                view,
                new DesiredObject(BINDING, binding, OWNER, DesiredObject.Upkeep.REPAIR_AND_PRUNE, false).after(view));
    }

    private static String viewName(String namespace) {
        return namespace + "-hns-view";
    }

    /** The garbage collector deletes it with the namespace, even while nsmith is down. */
    private static ObjectNode owned(Namespace namespace) {
        ObjectNode manifest = DesiredObject.manifest(viewName(namespace.name()));
        manifest.withObjectProperty("metadata")
                .putArray("ownerReferences")
                .addObject()
                .put("apiVersion", "v1")
                .put("kind", "Namespace")
                .put("name", namespace.name())
                .put("uid", namespace.uid());
        return manifest;
    }

    private static JsonNode rule(String group, String resource, String name, List<String> verbs) {
        return Json.tree(new Right(List.of(group), List.of(resource), List.of(name), verbs));
    }
}
