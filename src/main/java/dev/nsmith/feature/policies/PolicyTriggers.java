package dev.nsmith.feature.policies;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.model.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns each change on the hub into the roots and replicas that it can affect. Only queues work. */
final class PolicyTriggers implements Subscription {
    private final HubCache hub;
    private final PolicyStatusWriter status;
    private final PolicyController controller;
    private final List<Subscription> listeners = new ArrayList<>();

    PolicyTriggers(HubCache hub, PolicyStatusWriter status, PolicyController controller) {
        this.hub = hub;
        this.status = status;
        this.controller = controller;

        listeners.add(hub.policies.store().listen(this::policyChanged));
        listeners.add(hub.bindings.store().listen(this::bindingChanged));
        listeners.add(hub.namespaces.store().listen(this::namespaceChanged));
        affects(hub.bindings, hub::rootsBoundBy);
        affects(hub.sets, set -> Stream.concat(set.memberRefs(), hub.rootsDependingOn(set.ref())));
        affects(hub.rules, rule -> hub.rootsPlacedBy(rule.placement()));
        affects(hub.decisions, decision -> hub.rootsPlacedBy(decision.placement()));
        affects(hub.placements, placement -> hub.rootsPlacedBy(new PlacementRef(Ocm.PLACEMENT, placement.ref())));
        listeners.add(hub.managedClusters.store().listen(this::clusterChanged));

        // Whatever was put off because a kind could not be read is taken up here.
        hub.watches().forEach(watch -> listeners.add(watch.onStatusChange(this::everything)));
        listeners.add(hub.namespaces.onStatusChange(this::everything));
        everything();
    }

    @Override
    public void close() {
        listeners.forEach(Subscription::close);
    }

    private void everything() {
        if (hub.hasStarted()) {
            hub.allRoots().forEach(controller::queueRoot);
            hub.bindings.store().all().forEach(status::refresh);
        }
    }

    private <T> void affects(Watch<T> watch, Function<T, Stream<Ref>> roots) {
        listeners.add(watch.store()
                .listen((before, after) -> Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
                        .flatMap(roots)
                        .forEach(controller::queueRoot)));
    }

    private void policyChanged(@Nullable Policy before, @Nullable Policy after) {
        if (before != null && (after == null || !after.uid().equals(before.uid()))) {
            status.forget(before);
        }
        // A list in progress ends with everything(), which is cheaper than a request for each replica.
        if (!hub.policies.status().isKnown()) {
            return;
        }
        Ref ref = Store.latest(before, after).ref();
        boolean sameContent = before instanceof Root was
                && after instanceof Root now
                && was.content().equals(now.content());
        if (!sameContent && (before instanceof Root || after instanceof Root)) {
            controller.queueRoot(ref);
        }
        touched(ref);
    }

    private void touched(Ref policy) {
        Optional<Ref> root = policy.root();
        if (root.isPresent()) {
            controller.queueReplica(policy);
            controller.queueStatus(root.get());
        }
        if (root.isEmpty() || hub.policies.store().get(policy.namespace(), policy.name()) instanceof Root) {
            controller.queueStatus(policy);
        }
    }

    private void bindingChanged(@Nullable Binding before, @Nullable Binding after) {
        if (after != null) {
            status.refresh(after);
        } else if (before != null) {
            status.forget(before);
        }
    }

    private void clusterChanged(@Nullable Ref before, @Nullable Ref after) {
        hub.policiesIn(Store.latest(before, after).name()).forEach(this::touched);
    }

    private void namespaceChanged(@Nullable CachedNamespace before, @Nullable CachedNamespace after) {
        if (before == null || after == null || before.terminating() != after.terminating()) {
            String name = Store.latest(before, after).name();
            hub.rootsPlacedOn(name).forEach(controller::queueRoot);
            hub.policiesIn(name).forEach(this::touched);
        }
    }
}
