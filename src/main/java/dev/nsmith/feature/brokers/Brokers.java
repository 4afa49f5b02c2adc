package dev.nsmith.feature.brokers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** Knative's two injection labels, with its object names, labels and Event reasons. */
public final class Brokers implements Feature {
    private static final Owner OWNER = Owner.feature("brokers");
    private static final Key OLD_LABEL = Key.label("knative-eventing-injection");
    private static final Key LABEL = Key.label("eventing.knative.dev/injection");
    private static final String OLD_MARK = "eventing.knative.dev/namespaceInjected";
    private static final String MARK = "eventing.knative.dev/injected";
    private static final String FILTER = "eventing-broker-filter";

    private static final Kind BROKER = new Kind("eventing.knative.dev", Kind.SERVED, "Broker");

    @Override
    public String name() {
        return OWNER.name();
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        return Desired.of(of(plan.after()));
    }

    @Override
    public Problem reword(Owner owner, Problem problem) {
        return owner.equals(OWNER) && problem.reason().isFailure()
                ? Problem.of(Reason.NAMESPACE_RECONCILE_FAILURE, problem.message())
                : problem;
    }

    @Override
    public void announce(ObjectAction.Write done, BooleanSupplier completes, BiConsumer<String, String> event) {
        ObjectChange change = done.change();
        if (done.owner().equals(OWNER) && change.action() == ObjectChange.Action.CREATE) {
            event.accept(createdReason(change.kind()), change.summary());
        }
        if (done.owner().equals(OWNER) && completes.getAsBoolean()) {
            event.accept("NamespaceReconciled", "Namespace reconciled: " + change.namespace());
        }
    }

    static List<DesiredObject> of(Namespace namespace) {
        boolean old = namespace.has(OLD_LABEL, "enabled");
        boolean current = namespace.has(LABEL, "enabled");
        if (namespace.has(LABEL, "disabled") || !(old || current)) {
            return List.of();
        }
        ObjectNode broker = marked("default", old ? OLD_MARK : MARK);
        if (current) {
            broker.withObject("/metadata/labels").put(MARK, "true");
        }
        broker.putObject("spec");
        if (!old) {
            return List.of(createOnly(BROKER, broker));
        }
        ObjectNode binding = marked(FILTER, OLD_MARK);
        binding.putObject("roleRef")
                .put("apiGroup", Kind.RBAC)
                .put("kind", "ClusterRole")
                .put("name", FILTER);
        binding.putArray("subjects")
                .addObject()
                .put("kind", Kind.SERVICE_ACCOUNT.name())
                .put("name", FILTER)
                .put("namespace", namespace.name());
        DesiredObject account = createOnly(Kind.SERVICE_ACCOUNT, marked(FILTER, OLD_MARK));
        DesiredObject bound = createOnly(Kind.ROLE_BINDING, binding).after(account);
        return List.of(account, bound, createOnly(BROKER, broker).after(account, bound));
    }

    static String createdReason(Kind kind) {
        if (kind.equals(Kind.SERVICE_ACCOUNT)) {
            return "BrokerFilterServiceAccountCreated";
        }
        return kind.equals(Kind.ROLE_BINDING) ? "BrokerFilterServiceAccountRBACCreated" : "BrokerCreated";
    }

    private static ObjectNode marked(String name, String label) {
        ObjectNode manifest = DesiredObject.manifest(name);
        manifest.withObject("/metadata/labels").put(label, "true");
        return manifest;
    }

    /** Never changed or deleted: a Broker may hold events. Knative's own controller may make it first. */
    private static DesiredObject createOnly(Kind kind, ObjectNode manifest) {
        return new DesiredObject(kind, manifest, OWNER, DesiredObject.Upkeep.EXIST, false);
    }
}
