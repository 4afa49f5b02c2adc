package dev.nsmith.provision;

import static java.util.Objects.requireNonNull;

import dev.nsmith.brokers.Brokers;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.cluster.Selection;
import dev.nsmith.cluster.Store;
import dev.nsmith.cluster.Watch;
import dev.nsmith.controller.EventRecorder;
import dev.nsmith.hierarchy.Pools;
import dev.nsmith.hierarchy.Tree;
import dev.nsmith.hierarchy.Views;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Feature;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Settings;
import dev.nsmith.plan.Plan;
import dev.nsmith.rules.Rule;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.util.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what rules, brokers, views and pools want of a namespace, and makes it so. */
public final class Provisioner implements Subscription {
    /** Told, on a watch's thread, what needs another look. */
    public interface Listener {
        void namespace(String name);

        void subtree(String name);

        void everything();
    }

    /**
     * What came of a survey's steps.
     *
     * @param retry the passing fault that some step met, if any
     */
    public record Result(
            List<ObjectChange> done,
            List<Problem> refusals,
            @Nullable ApiException retry) {}

    private final Cluster cluster;
    private final Metrics metrics;
    private final Settings settings;
    private final Tree tree;
    private final EventRecorder events;
    private final Inventory inventory;
    private final Watch<Views.Grant> grants;
    private final Store<Views.Grant>.Index grantsByNamespace;

    public Provisioner(Cluster cluster, Metrics metrics, Settings settings, Tree tree, EventRecorder events) {
        this.cluster = cluster;
        this.metrics = metrics;
        this.settings = settings;
        this.tree = tree;
        this.events = events;
        this.inventory = new Inventory(cluster);
        Kind bindings = new Kind(Kind.RBAC, "v1", "RoleBinding");
        this.grants = settings.has(Feature.VIEWS)
                ? cluster.watch(Selection.all(bindings), Views.Grant::from)
                : cluster.watchNothing(bindings);
        this.grantsByNamespace = grants.store().index(grant -> List.of(grant.namespace()));
    }

    /** Call it before anything else, if at all. */
    public void listen(Listener listener) {
        inventory.listen(listener);
        grants.onStatusChange(listener::everything);
        grants.store()
                .listen((before, after) -> listener.subtree(
                        requireNonNull(after == null ? before : after).namespace()));
    }

    /** Watches the kinds that these rules and the views name, whether or not any namespace wants them yet. */
    public void prepare(RuleSet rules) {
        Set<Kind> kinds = new HashSet<>(settings.has(Feature.VIEWS) ? Set.of(Views.ROLE, Views.BINDING) : Set.of());
        rules.rules().forEach(rule -> rule.resources().forEach(resource -> kinds.add(resource.kind())));
        kinds.forEach(inventory::shelf);
        // Labels ask for this one. Were its watch started anew, a missing CRD would be reported anew.
        kinds.add(Brokers.BROKER);
        inventory.dropUnavailable(kinds);
    }

    /** Whether every watch has had its first try. */
    public boolean isPrepared() {
        return watches().noneMatch(watch -> watch.status() == CacheStatus.STARTING);
    }

    /** Waits for each watch's first try. Returns what is wrong with one that a survey of this plan needs. */
    public Optional<String> await(Plan plan, Duration patience) {
        List<Watch<?>> needed = new ArrayList<>(open(plan, wanted(plan)));
        if (plan.position().isMember()) {
            needed.add(grants);
        }
        watches().forEach(watch -> watch.awaitFirstAttempt(patience));
        return needed.stream()
                .filter(watch ->
                        EnumSet.of(CacheStatus.STARTING, CacheStatus.BROKEN).contains(watch.status()))
                .map(Watch::trouble)
                .findFirst();
    }

    /** What stands in the way of a rule's kinds in every namespace. */
    public List<Problem> obstaclesTo(Rule rule, Owner owner) {
        return rule.resources().stream()
                .flatMap(resource -> Obstacles.toKind(inventory.shelf(resource.kind()), owner).stream())
                .distinct()
                .toList();
    }

    /** The record's kinds that hold nothing to prune right now. In a forbidden kind nothing could be pruned anyway. */
    public Set<Kind> emptiedKinds(Plan plan) {
        Set<Kind> kinds = new HashSet<>(plan.unwantedKinds());
        kinds.removeIf(kind -> {
            Inventory.Shelf shelf = inventory.shelf(kind);
            CacheStatus status = shelf.watch().status();
            return !(status.isKnown() || status == CacheStatus.FORBIDDEN)
                    || shelf.in(plan.after().name())
                            .anyMatch(ours -> ours.mark().prune());
        });
        return kinds;
    }

    /** Whether a survey could find anything. Most namespaces need none. */
    public boolean concerns(Plan plan) {
        String name = plan.after().name();
        return !plan.objects().isEmpty()
                || !Brokers.of(plan.after()).isEmpty()
                || (settings.has(Feature.VIEWS) && plan.position().isMember())
                || tree.subnamespaces(name).findAny().isPresent()
                || inventory.shelves().stream()
                        .anyMatch(shelf -> shelf.in(name).findAny().isPresent());
    }

    /** Reads only. */
    public Survey survey(Plan plan) {
        List<DesiredObject> wanted = wanted(plan);
        open(plan, wanted);
        // Bindings that could not be read are not the same as none.
        Predicate<Owner> releases = owner -> plan.releases().test(owner)
                && (!owner.equals(Views.OWNER) || grants.status().isKnown());
        Survey objects = new Surveyor(cluster, inventory, plan).survey(wanted, releases);

        Pools pools = Pools.in(plan.after().name(), plan.position(), tree);
        List<Problem> problems = new ArrayList<>(objects.problems());
        problems.addAll(pools.problems());
        if (grants.status() == CacheStatus.FORBIDDEN && plan.position().isMember()) {
            problems.add(Obstacles.failure(
                    Views.OWNER,
                    "RBAC does not let nsmith watch RoleBindings (grant it with nsmith manifests --features views)"));
        }
        List<Step> steps = Stream.concat(
                        objects.steps().stream(), pools.joining().stream().map(child -> PoolSteps.join(child, cluster)))
                .toList();
        return new Survey(wanted, steps, problems, objects.emptied(), objects.keptFor());
    }

    public Result perform(Namespace namespace, List<Step> steps) {
        return new Performer(inventory, events, metrics).perform(namespace, steps);
    }

    /** Drops what is remembered of a namespace's former objects, once it is in order or gone. */
    public void settled(String namespace) {
        inventory.forgetDeparted(namespace);
    }

    @Override
    public void close() {
        inventory.close();
        grants.close();
    }

    private List<DesiredObject> wanted(Plan plan) {
        return Wanted.by(plan, settings, grants.status().isKnown() ? grantsByNamespace::find : null);
    }

    private List<Watch<Provisioned>> open(Plan plan, List<DesiredObject> wanted) {
        return Stream.concat(wanted.stream().map(DesiredObject::kind), plan.unwantedKinds().stream())
                .map(kind -> inventory.shelf(kind).watch())
                .toList();
    }

    private Stream<Watch<?>> watches() {
        return Stream.concat(Stream.of(grants), inventory.shelves().stream().map(Inventory.Shelf::watch));
    }
}
