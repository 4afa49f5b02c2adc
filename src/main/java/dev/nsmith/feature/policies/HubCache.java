package dev.nsmith.feature.policies;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Shape;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The watches on the hub's kinds, and the indexes that lead from a root to its clusters and back. */
final class HubCache implements Hub, Subscription {
    /** A Placement's decisions, and when they were first seen like that. */
    private record Sighting(Set<Decisions> decisions, Instant since) {}

    final Watch<Policy> policies;
    final Watch<Binding> bindings;
    final Watch<PolicySet> sets;
    final Watch<Decisions> rules;
    final Watch<Decisions> decisions;
    final Watch<Placement> placements;
    final Watch<Ref> managedClusters;
    final Watch<CachedNamespace> namespaces;

    private final Settings settings;
    private final Map<Ref, Sighting> sightings = new ConcurrentHashMap<>();

    private final Store<Policy>.Index policiesByNamespace;
    private final Store<Policy>.Index policiesByRoot;
    private final Store<Policy>.Index rootsBySetDependency;
    private final Store<Binding>.Index bindingsByPolicy;
    private final Store<Binding>.Index bindingsBySet;
    private final Store<Binding>.Index setBindingsByNamespace;
    private final Store<Binding>.Index bindingsByPlacement;
    private final Store<PolicySet>.Index setsByMember;
    private final Store<Decisions>.Index decisionsByPlacement;
    private final Store<Decisions>.Index decisionsByCluster;
    private final Store<Decisions>.Index rulesByCluster;

    HubCache(Cluster cluster, Watch<CachedNamespace> namespaces, Settings settings) {
        this.namespaces = namespaces;
        this.settings = settings;
        // Their managed fields tell who wrote a replica.
        policies = watch(cluster.reading(Shape.ALL), Ocm.POLICY, Policy::from);
        bindings = watch(cluster, Ocm.BINDING, Binding::from);
        // A beta version that is no longer served must not look like an absence of such objects.
        sets = watch(cluster, Ocm.SET.anyVersion(), PolicySet::from);
        rules = watch(cluster, Ocm.RULE, Decisions::ofRule);
        decisions = watch(cluster, Ocm.DECISION.anyVersion(), Decisions::ofDecision);
        placements = watch(cluster, Ocm.PLACEMENT.anyVersion(), Placement::from);
        managedClusters = watch(cluster, Ocm.MANAGED_CLUSTER, Ref::of);

        policiesByNamespace = index(policies, policy -> Stream.of(policy.ref().namespace()));
        policiesByRoot = index(policies, policy -> policy.ref().root().stream());
        rootsBySetDependency =
                index(policies, policy -> policy instanceof Root root ? Dependencies.setsOf(root) : Stream.empty());
        bindingsByPolicy = index(bindings, binding -> binding.policies().stream());
        bindingsBySet = index(bindings, binding -> binding.sets().stream());
        setBindingsByNamespace =
                index(bindings, binding -> binding.sets().stream().map(Ref::namespace));
        bindingsByPlacement = index(bindings, binding -> Stream.of(binding.placement()));
        setsByMember = index(sets, PolicySet::memberRefs);
        decisionsByPlacement = index(decisions, each -> Stream.of(each.placement()));
        decisionsByCluster = decisions.store().index(Decisions::clusters);
        rulesByCluster = rules.store().index(Decisions::clusters);
        placements.store().listen((before, after) -> {
            if (after == null) {
                sightings.remove(requireNonNull(before).ref());
            }
        });
    }

    @Override
    public @Nullable Policy policy(Ref ref) {
        return get(policies, ref);
    }

    @Override
    public Stream<Replica> replicasOf(Ref root) {
        return find(policies, policiesByRoot, root)
                .filter(Replica.class::isInstance)
                .map(Replica.class::cast);
    }

    @Override
    public Stream<Binding> bindingsOfPolicy(Ref root) {
        return find(bindings, bindingsByPolicy, root);
    }

    @Override
    public Stream<Binding> bindingsOfSet(Ref set) {
        return find(bindings, bindingsBySet, set);
    }

    @Override
    public Stream<PolicySet> setsHolding(Ref root) {
        boolean setsMatter = find(bindings, setBindingsByNamespace, root.namespace())
                .findAny()
                .isPresent();
        return setsMatter ? find(sets, setsByMember, root) : Stream.empty();
    }

    @Override
    public @Nullable PolicySet set(Ref ref) {
        return get(sets, ref);
    }

    @Override
    public Optional<List<Decisions>> decisionsOf(PlacementRef placement) {
        if (placement.isRule()) {
            return Optional.ofNullable(get(rules, placement.ref())).map(List::of);
        }
        return Optional.ofNullable(get(placements, placement.ref())).map(unused -> listedBy(placement));
    }

    @Override
    public Duration unsettledFor(PlacementRef placement) {
        Placement known = placement.isRule() ? null : get(placements, placement.ref());
        if (known == null) {
            return Duration.ZERO;
        }
        List<Decisions> listed = listedBy(placement);
        Sighting now = new Sighting(Set.copyOf(listed), Instant.now());
        Sighting first =
                sightings.merge(known.ref(), now, (old, next) -> old.decisions.equals(next.decisions) ? old : next);
        Duration left = Duration.between(now.since, first.since.plus(known.settlingTime(listed)));
        return left.isNegative() ? Duration.ZERO : left;
    }

    @Override
    public boolean isManagedCluster(String name) {
        return get(managedClusters, new Ref("", name)) != null;
    }

    /** From the last known state: acting on it can at worst send a write that the server refuses. */
    @Override
    public NamespaceState namespace(String name) {
        if (settings.excludes(name)) {
            return NamespaceState.EXCLUDED;
        }
        CachedNamespace namespace = namespaces.store().get("", name);
        if (namespace == null) {
            return NamespaceState.MISSING;
        }
        return namespace.terminating() ? NamespaceState.TERMINATING : NamespaceState.OPEN;
    }

    Stream<Ref> rootsBoundBy(Binding binding) {
        Stream<Ref> members = binding.sets().stream()
                .flatMap(set -> Stream.ofNullable(sets.store().get(set.namespace(), set.name())))
                .flatMap(PolicySet::memberRefs);
        return Stream.concat(binding.policies().stream(), members);
    }

    Stream<Ref> rootsPlacedBy(PlacementRef placement) {
        return bindingsByPlacement.find(placement.toString()).flatMap(this::rootsBoundBy);
    }

    Stream<Ref> rootsPlacedOn(String cluster) {
        return Stream.concat(rulesByCluster.find(cluster), decisionsByCluster.find(cluster))
                .flatMap(each -> rootsPlacedBy(each.placement()));
    }

    Stream<Ref> rootsDependingOn(Ref set) {
        return rootsBySetDependency.find(set.toString()).map(Policy::ref);
    }

    Stream<Ref> policiesIn(String namespace) {
        return policiesByNamespace.find(namespace).map(Policy::ref);
    }

    /** Every Policy that is no replica of anything, and every root that a replica names, existing or not. */
    SortedSet<Ref> allRoots() {
        return policies.store().all().stream()
                .map(policy -> policy instanceof Replica ? policy.ref().root().orElse(policy.ref()) : policy.ref())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    Resource policyResource() {
        return policies.resource().orElseThrow(() -> unreadable(policies));
    }

    /** The watches that this cache started. */
    List<Watch<?>> watches() {
        return List.of(policies, bindings, sets, rules, decisions, placements, managedClusters);
    }

    /** Whether every watch has had its first try. */
    boolean hasStarted() {
        return namespaces.status() != CacheStatus.STARTING
                && watches().stream().noneMatch(watch -> watch.status() == CacheStatus.STARTING);
    }

    KindUnavailableException unreadable(Watch<?> watch) {
        return new KindUnavailableException(watch.kind(), watch.trouble(), watch.status() == CacheStatus.FORBIDDEN);
    }

    @Override
    public void close() {
        watches().forEach(Watch::close);
    }

    private List<Decisions> listedBy(PlacementRef placement) {
        return find(decisions, decisionsByPlacement, placement).toList();
    }

    private static <T> Watch<T> watch(Cluster cluster, Kind kind, Function<JsonNode, @Nullable T> parser) {
        return cluster.watch(Selection.all(kind), parser);
    }

    private static <T> Store<T>.Index index(Watch<T> watch, Function<T, Stream<?>> terms) {
        return watch.store()
                .index(item -> terms.apply(item).map(Object::toString).toList());
    }

    private <T> Stream<T> find(Watch<T> watch, Store<T>.Index index, Object term) {
        requireKnown(watch);
        return index.find(term.toString());
    }

    private <T> @Nullable T get(Watch<T> watch, Ref ref) {
        requireKnown(watch);
        return watch.store().get(ref.namespace(), ref.name());
    }

    private void requireKnown(Watch<?> watch) {
        if (!watch.status().isKnown()) {
            throw unreadable(watch);
        }
    }
}
