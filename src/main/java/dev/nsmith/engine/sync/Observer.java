package dev.nsmith.engine.sync;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.Guess;
import dev.nsmith.core.objects.Mark;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.objects.ObjectSource;
import dev.nsmith.core.objects.ObjectSources;
import dev.nsmith.core.objects.Observed;
import dev.nsmith.core.objects.PlannedObjects;
import dev.nsmith.core.objects.ProvisionedObject;
import dev.nsmith.core.objects.Rehearsal;
import dev.nsmith.core.objects.StoredForms;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Watches;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.GrantedWatch;
import dev.nsmith.kube.Grants;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a {@link Diff} its inputs from a cluster: what the sources want, what is cached, and what must be read. */
public final class Observer implements Subscription {
    /** Told, on a watch's thread, what needs another look. */
    public interface Listener {
        /** Something there changed; {@code drifted} if it may need repair. */
        default void changed(Dependency objects, boolean drifted) {}

        default void everything() {}
    }

    /** It is empty in the leader's own. */
    public final PlannedObjects planned;

    private final Settings settings;
    private final Memories memories;
    private final LiveReads reads;
    final StoredForms forms;
    private final long roomForReads;
    private final List<Input<?>> ofEveryReplica;

    /** Our own objects. */
    private final Watches ours;

    /** What the sources read, beyond what every replica has. */
    private final Watches inputs;

    /** No change of the rules drops their watches, since a new one would report a missing CRD anew. */
    private final Set<Kind> featureKinds;

    /** One diff reads objects up to that weight, since a tenant decides how many there are, and how large. */
    public Observer(
            Cluster cluster,
            @Nullable Grants forSources,
            Settings settings,
            Memories memories,
            long roomForReads,
            Listener listener) {
        this.planned = new PlannedObjects();
        this.forms = new StoredForms();
        this.featureKinds = ConcurrentHashMap.newKeySet();
        this.settings = settings;
        this.memories = memories;
        this.reads = new LiveReads(cluster);
        this.roomForReads = roomForReads;
        this.ofEveryReplica = settings.inputs();
        this.ours = new Watches(cluster);
        this.inputs = new Watches(cluster.seeingOnly(forSources));
        ours.listen(update -> oursChanged(update, listener));
        inputs.listen(update -> {
            if (update.matters()) {
                listener.changed(new Dependency(update.input(), update.namespace()), false);
            }
        });
        List.of(ours, inputs).forEach(watches -> watches.onStatusChange(listener::everything));
    }

    private Observer(Observer other, PlannedObjects planned) {
        this.planned = planned;
        this.forms = other.forms;
        this.featureKinds = other.featureKinds;
        this.settings = other.settings;
        this.memories = other.memories;
        this.reads = other.reads;
        this.roomForReads = other.roomForReads;
        this.ofEveryReplica = other.ofEveryReplica;
        this.ours = other.ours;
        this.inputs = other.inputs;
    }

    /** The same watches, seen as if those objects had been written. */
    public Observer assuming(PlannedObjects others) {
        return new Observer(this, others);
    }

    /** A read that fails stays among the actions of its diffs. */
    public Rehearsal rehearsal(Facts facts, Resolver resolver) {
        return new Rehearsal(facts, resolver, (plan, others) -> assuming(others).diff(plan));
    }

    /** Watches what these rules and the features read or prune, whether or not any namespace wants that yet. */
    public void prepare(RuleSet rules) {
        List<ObjectSource> features = ObjectSources.features(settings);
        Set<Kind> kinds = Stream.concat(
                        rules.all().stream().flatMap(settings::kindsOf),
                        features.stream().flatMap(feature -> feature.prunedKinds().stream()))
                .collect(Collectors.toSet());
        kinds.forEach(kind -> ours.of(new Provisioned(kind)));
        ours.closeIf(input -> input instanceof Provisioned own
                && !kinds.contains(own.kind())
                && !featureKinds.contains(own.kind())
                && EnumSet.of(CacheStatus.MISSING, CacheStatus.FORBIDDEN).contains(ours.status(input)));

        Set<Input<?>> read = new HashSet<>();
        features.forEach(feature -> read.addAll(feature.objectInputs()));
        rules.all().forEach(rule -> settings.sourcesOf(rule).forEach(source -> read.add(source.input())));
        read.forEach(inputs::of);
        inputs.closeIf(input -> !read.contains(input));
    }

    /** Waits for each watch's first try. Returns what is wrong with one that this plan needs. */
    public Optional<String> await(Plan plan) {
        List<GrantedWatch<?>> needed = new ArrayList<>();
        Consumer<Input<?>> awaitInput = input -> {
            needed.add(inputs.of(input));
            inputs.of(input).awaitFirstAttempt();
        };
        Desired desired = ObjectSources.desired(plan, inventory(plan, awaitInput, read -> {}));
        needed.addAll(open(plan, desired));
        ours.all().values().forEach(GrantedWatch::awaitFirstAttempt);
        return needed.stream()
                .filter(watch -> watch.status() == CacheStatus.STARTING || watch.status() == CacheStatus.BROKEN)
                .map(GrantedWatch::trouble)
                .findFirst();
    }

    /** What stands in the way of a rule's kinds in every namespace; empty until each has been tried. */
    public Optional<List<Problem>> obstaclesTo(Rule rule, Owner owner) {
        Set<Problem> problems = new LinkedHashSet<>();
        List<Input<?>> needed = new ArrayList<>();
        settings.kindsOf(rule).forEach(kind -> needed.add(new Provisioned(kind)));
        settings.sourcesOf(rule).forEach(source -> needed.add(source.input()));
        for (Input<?> input : needed) {
            Watches watches = input instanceof Provisioned ? ours : inputs;
            Optional<Problem> obstacle = ObjectProblems.withKind(
                            input.selection().kind(), Observed.Cache.of(input, watches), owner)
                    .or(() -> watches.of(input).lastingTrouble().map(why -> owner.problem(Reason.UNREADABLE, why)));
            if (obstacle.isEmpty() && watches.status(input) == CacheStatus.STARTING) {
                return Optional.empty();
            }
            obstacle.ifPresent(problems::add);
        }
        return Optional.of(List.copyOf(problems));
    }

    /** Whether some kind's watch is failing, which time alone can turn into an obstacle. */
    public boolean isTroubled() {
        return Stream.of(ours, inputs)
                .flatMap(watches -> watches.all().values().stream())
                .anyMatch(watch -> watch.status() == CacheStatus.BROKEN);
    }

    /** From the caches alone. The listener is told of each input in another namespace, before that is read. */
    Diff cachedDiff(Plan plan, Guess guess, Consumer<Dependency> onRead) {
        String name = plan.after().name();
        Desired desired = desired(plan, onRead);
        open(plan, desired);
        // First, so that a former mark is never seen beside its object still in the cache.
        Map<String, Mark> former = memories.of(name).formerMarks();
        Map<Kind, Observed.Cache> caches = new TreeMap<>();
        for (Input<?> input : ours.all().keySet()) {
            if (input instanceof Provisioned own) {
                CacheStatus status = ours.status(own);
                Resource resource = ours.resource(own).orElse(null);
                caches.put(
                        own.kind(),
                        new Observed.Cache(status, resource, ours.in(own, name).toList()));
            }
        }
        Observed observed = new Observed(caches, new HashMap<>(), new HashMap<>(), former, forms, guess);
        return new Diff(plan, desired, planned.assumeBase(observed, name));
    }

    /** For a caller that writes nothing. A read that fails, or finds no room, stays among the actions. */
    public Diff diff(Plan plan) {
        return diff(plan, Guess.NOTHING, (read, error) -> {}, read -> {});
    }

    /** With live reads of whatever the caches do not vouch for. A read that fails, or finds no room, stays among the actions. */
    public Diff diff(
            Plan plan,
            Guess guess,
            BiConsumer<ObjectAction.Read, ApiException> onFailure,
            Consumer<ObjectAction.Read> onSkip) {
        long room = roomForReads;
        Diff diff = cachedDiff(plan, guess, read -> {});
        Set<ObjectAction.Read> tried = new HashSet<>();
        // A second round reads what is to be pruned, once its successors are known.
        while (!tried.containsAll(diff.all(ObjectAction.Read.class))) {
            List<ObjectAction.Read> untried = new ArrayList<>(diff.all(ObjectAction.Read.class));
            untried.removeAll(tried);
            tried.addAll(untried);
            // So that it is not always the same ones for which there is no room.
            Collections.shuffle(untried);
            for (ObjectAction.Read read : untried) {
                try {
                    if (room < 0) {
                        onSkip.accept(read);
                    } else {
                        room -= reads.answer(read, diff);
                    }
                } catch (ApiException e) {
                    onFailure.accept(read, e);
                }
            }
            diff = again(diff, plan);
        }
        return diff;
    }

    /** The objects that a namespace should have, each with its whole manifest. */
    public List<DesiredObject> wholeObjects(Plan plan) {
        await(plan);
        return desired(plan, read -> {}).objects().stream()
                .map(object -> object.isAbridged()
                        ? object.with(reads.manifestOf(
                                object,
                                ours.resource(new Provisioned(object.kind())).orElseThrow()))
                        : object)
                .toList();
    }

    /** Throws unless live reads agree with the cache on each source from which an object of this name could come. */
    void confirmSources(Plan plan, DesiredObject.Id id, String origin) {
        Set<Dependency> read = new LinkedHashSet<>();
        if (Desired.Kept.covers(desired(plan, read::add).kept(), id, origin)) {
            throw ApiException.stale("its source is not known just now");
        }
        for (Dependency each : read) {
            if (each.input().selection().kind().anyVersion().equals(id.kind())
                    && !inputs.of(each.input())
                            .knows(each.namespace(), each.input().sourceOf(id.name()))) {
                throw ApiException.stale("its source changed meanwhile");
            }
        }
    }

    /** The same objects, against another plan. */
    Diff again(Diff diff, Plan plan) {
        return new Diff(plan, desired(plan, read -> {}), diff.observed());
    }

    /** Has the listener told when any object of this name goes. The watch of a kind sees only those that we made. */
    void watchNamesakesOf(DesiredObject.Id id) {
        ours.of(new Provisioned.Namesakes(id));
    }

    @Override
    public void close() {
        ours.close();
        inputs.close();
    }

    private Desired desired(Plan plan, Consumer<Dependency> onRead) {
        return ObjectSources.desired(plan, inventory(plan, input -> {}, onRead));
    }

    private List<GrantedWatch<?>> open(Plan plan, Desired desired) {
        desired.objects().stream()
                .filter(object -> !object.owner().isRule())
                .forEach(object -> featureKinds.add(object.kind()));
        return Stream.concat(
                        desired.objects().stream().map(DesiredObject::kind),
                        plan.unwantedKinds().stream().map(OwnedKind::kind))
                .<GrantedWatch<?>>map(kind -> ours.of(new Provisioned(kind)))
                .toList();
    }

    private void oursChanged(Watches.Update<?> update, Listener listener) {
        boolean drifted = update.after() == null;
        if (update.item() instanceof ProvisionedObject object) {
            if (drifted) {
                memories.of(update.namespace())
                        .addFormer(update.input().selection().kind(), object);
            }
            // One that follows its origin changes often, and by our own hand.
            drifted |= !object.looksIntact()
                    || (update.before() != null && !object.mark().hasOrigin());
        }
        if (update.synced()) {
            listener.changed(new Dependency(update.input(), update.namespace()), drifted);
        }
    }

    /** The inventory that the sources get. It notes what they ask about, so that none has to declare that. */
    private Inventory inventory(Plan plan, Consumer<Input<?>> onAsk, Consumer<Dependency> onRead) {
        return planned.over(new Inventory() {
            @Override
            public CacheStatus status(Input<?> input) {
                return holding(input).status(input);
            }

            @Override
            public Optional<Resource> resource(Input<?> input) {
                return holding(input).resource(input);
            }

            @Override
            public <T> Stream<T> in(Input<T> input, String namespace) {
                if (!namespace.equals(plan.after().name())) {
                    onRead.accept(new Dependency(input, namespace));
                }
                return holding(input).in(input, namespace);
            }

            private Inventory holding(Input<?> input) {
                if (ofEveryReplica.contains(input)) {
                    return plan.facts().inventory();
                }
                onAsk.accept(input);
                return inputs;
            }
        });
    }
}
