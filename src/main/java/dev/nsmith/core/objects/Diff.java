package dev.nsmith.core.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Needs;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PodHold;
import dev.nsmith.core.plan.Trace;
import dev.nsmith.core.rules.BuiltInKinds;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the objects that a namespace should have with those that it has. Pure, so what is printed is what is applied. */
public final class Diff {

    private final Plan plan;
    private final Desired desired;
    private final Observed observed;
    private final List<ObjectAction> actions = new ArrayList<>();
    private final Map<DesiredObject.Id, Owner> unwanted = new HashMap<>();

    /** Only grants of these kinds are pruned yet, since a successor may be missing. */
    private final Set<Kind> unsure = new HashSet<>();
    /** A slip in the kind must not cost the object that it stands for. */
    private final Set<Kind> misspelt = new HashSet<>();

    /** These stay as they are until an object that they require is judged. */
    private final Set<DesiredObject.Id> awaiting = new HashSet<>();

    public Diff(Plan plan, Desired desired, Observed observed) {
        this.plan = plan;
        this.desired = desired;
        this.observed = observed;
        Set<DesiredObject.Id> judged = new HashSet<>();
        for (DesiredObject object : desired.objects()) {
            if (!isKept(object) && hasWhatItRequires(object)) {
                judged.add(object.id());
                ensure(object.content() == null ? object.with(object.manifest()) : object);
            }
        }
        // Pruning comes last, so that a renamed quota leaves no moment without one.
        observed.caches().forEach((kind, cache) -> {
            for (ProvisionedObject ours : cache.ours()) {
                DesiredObject.Id id = new DesiredObject.Id(kind, ours.name());
                if (ours.mark().isTakenBack() && !judged.contains(id)) {
                    judged.add(id);
                    prune(kind, cache, ours);
                }
            }
        });
        if (plan.facts().writer() == Facts.Writer.NSMITH) {
            plan.unwantedKinds().stream()
                    .filter(this::isWithheld)
                    .map(ObjectProblems::unseen)
                    .forEach(actions::add);
        }
        actions.addAll(desired.actions());
        unwanted.putAll(desired.unwanted());
    }

    public Desired desired() {
        return desired;
    }

    public Plan plan() {
        return plan;
    }

    /** Our objects that are to be taken back, now or once that is allowed, with their owners. */
    public Map<DesiredObject.Id, Owner> unwanted() {
        return unwanted;
    }

    /** Whether an unwanted object is not ours, and only loses what we added. */
    public boolean isOthers(DesiredObject.Id id) {
        return desired.unwanted().containsKey(id);
    }

    /** The wanted objects that someone else has made, and that nsmith makes only if they go. */
    public List<DesiredObject.Id> madeByOthers() {
        return desired.objects().stream()
                .filter(object -> object.upkeep() == DesiredObject.Upkeep.EXIST)
                .map(DesiredObject::id)
                .filter(id -> observed.read().get(id) instanceof ObjectNode live && Mark.on(live) == null)
                .toList();
    }

    public Stream<DesiredObject.Id> requiredBy(DesiredObject.Id id) {
        return desired.objects().stream()
                .filter(object ->
                        !object.needs().required().isEmpty() && object.id().equals(id))
                .flatMap(object -> object.needs().required().stream())
                .map(required -> required.object().id());
    }

    /** The UIDs of the former objects that this diff did not come upon, provided that it read all it wanted. */
    public Set<String> goneForGood() {
        Set<String> former = new HashSet<>(observed.formerMarks().keySet());
        observed.read().values().forEach(object -> former.remove(Json.uid(object)));
        return all(ObjectAction.Read.class).isEmpty()
                        && all(ObjectAction.Wait.class).stream().allMatch(wait -> wait.cache() == CacheStatus.SYNCED)
                ? former
                : Set.of();
    }

    public Observed observed() {
        return observed;
    }

    /** In the order in which to take them. */
    public List<ObjectAction> actions() {
        return actions;
    }

    public <T extends ObjectAction> List<T> all(Class<T> type) {
        return actions.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The record's kinds in which nothing is left to prune after these writes. */
    public Set<OwnedKind> emptiedKinds(Collection<ObjectAction.Write> done) {
        Set<DesiredObject.Id> written =
                done.stream().map(ObjectAction.Write::id).collect(Collectors.toSet());
        return plan.unwantedKinds().stream()
                .filter(owned -> observed.cache(owned.kind()).status().isKnown() && !isWithheld(owned))
                .filter(owned -> observed.cache(owned.kind()).ours().stream()
                        .map(ProvisionedObject::mark)
                        .filter(Mark::isTakenBack)
                        // A retained claim is reported for as long as its rule exists.
                        .filter(mark ->
                                !mark.isRetained(owned.kind()) || !plan.facts().isAbsent(mark.owner()))
                        .filter(mark -> owned.name().isEmpty() || owned.name().equals(mark.name()))
                        .map(mark -> new DesiredObject.Id(owned.kind(), mark.name()))
                        .allMatch(id -> written.contains(id) || observed.read().get(id) instanceof MissingNode))
                .collect(Collectors.toSet());
    }

    /** Whether RBAC hides some of those objects. */
    private boolean isWithheld(OwnedKind owned) {
        return observed.cache(owned.kind()).withholds(owned.name());
    }

    /** Whether the object of that name is from an origin that is not known just now, and so gives way to no other. */
    private boolean isKept(DesiredObject object) {
        return !desired.kept().isEmpty()
                && !object.origin().isEmpty()
                && observed.ours(object.id())
                        .anyMatch(ours -> desired.kept().contains(new Desired.Kept(object.id(), ours.origin())));
    }

    private boolean hasWhatItRequires(DesiredObject object) {
        for (Needs.Requirement required : object.needs().required()) {
            if (!stands(required.object())) {
                if (observed.read().containsKey(required.object().id())) {
                    actions.add(new ObjectAction.Report(object.owner(), required.otherwise()));
                } else {
                    awaiting.add(object.id());
                }
                return false;
            }
        }
        return true;
    }

    /** Whether an object that was judged earlier is as desired, or is about to be written so. */
    private boolean stands(DesiredObject object) {
        ProvisionedObject read = observed.read().get(object.id()) instanceof ObjectNode live
                ? ProvisionedObject.from(object.kind(), live)
                : null;
        return desired.objects().contains(object)
                && (observed.inPlace(object).isPresent()
                        || (read != null && read.satisfies(object, observed.forms()))
                        || all(ObjectAction.Write.class).stream()
                                .anyMatch(write -> write.id().equals(object.id()) && !write.takesBack()));
    }

    private void ensure(DesiredObject object) {
        Observed.Cache cache = observed.cache(object.kind());
        Optional<Problem> obstacle = ObjectProblems.withName(object.id(), object.kind(), cache, object.owner());
        boolean isEarly = object.needs().after().stream()
                .anyMatch(earlier -> observed.cache(earlier.kind()).status() == CacheStatus.STARTING);
        CacheStatus status = isEarly ? CacheStatus.STARTING : cache.status();
        if (obstacle.isPresent()
                || waitsForRestrictions(object)
                || status != CacheStatus.SYNCED
                || cache.resource() == null) {
            unsure.add(object.kind().anyVersion());
            obstacle.flatMap(unused -> BuiltInKinds.meantBy(object.kind()))
                    .ifPresent(meant -> misspelt.add(meant.anyVersion()));
            actions.add(ObjectProblems.reportOrWait(obstacle, object.owner(), object.kind(), status));
            return;
        }
        String name = object.id().name();
        // One that it adopted and no longer adopts is to be given back.
        cache.ours().stream()
                .map(ProvisionedObject::mark)
                .filter(mark -> mark.name().equals(name)
                        && mark.adopted()
                        && mark.isTakenBack()
                        && !object.adopt()
                        && !object.isCreateOnly())
                .forEach(mark -> unwanted.put(object.id(), mark.owner()));
        if (observed.inPlace(object).isPresent()) {
            return;
        }
        Writes writes = new Writes(cache.resource(), plan.after().name());
        JsonNode live = observed.live(object.id());
        ProvisionedObject outdated = observed.overwritable(object)
                .filter(ours -> !mayStillWin(ours, object))
                .orElse(null);
        ObjectNode manifest =
                object.isAbridged() ? observed.manifests().get(object.digest().digest()) : object.manifest();
        if (outdated != null && manifest != null) {
            actions.add(writes.overwrite(object.with(manifest), outdated));
        } else if (live == null || manifest == null) {
            if (live == null) {
                unsure.add(object.kind().anyVersion());
            }
            boolean manifestOnly = outdated != null || live != null;
            actions.add(writes.read(object.owner(), name, manifestOnly));
        } else if (live instanceof ObjectNode existing) {
            repair(writes, object.with(manifest), existing);
        } else if (plan.restoredUntil().isPresent()) {
            actions.add(ObjectProblems.restoring(object));
        } else {
            actions.add(writes.create(object.with(manifest)));
        }
    }

    /** Only Pods can be held, so nobody is let into a new namespace before what limits the rest is in force. */
    private boolean waitsForRestrictions(DesiredObject object) {
        return plan.after().has(Keys.READY, "false")
                && object.letsPeopleIn()
                && plan.trace().holds().stream()
                        .filter(PodHold::beforeGrants)
                        .flatMap(hold -> hold.objects().stream())
                        .anyMatch(id -> observed.ours(id).noneMatch(ProvisionedObject::inForce));
    }

    private void repair(Writes writes, DesiredObject object, ObjectNode live) {
        ProvisionedObject ours = ProvisionedObject.from(object.kind(), live);
        if (ours != null && isGoing(live)) {
            actions.add(ObjectProblems.terminating(object, live));
        }
        if (ours != null
                && ours.satisfies(object, observed.forms())
                && !ours.digest().isEmpty()) {
            return;
        }
        if (ours != null && mayStillWin(ours, object)) {
            // Anyone can write that rule's name into a mark, so the difference is never passed over in silence.
            if (!ours.hasContentOf(object, observed.forms())) {
                Owner incumbent = ours.mark().owner();
                boolean inDoubt = plan.trace().isInDoubt(incumbent, object.id());
                if (inDoubt) {
                    actions.add(ObjectProblems.inDoubt(incumbent, object.id()));
                }
                if (!inDoubt || !incumbent.equals(object.owner())) {
                    actions.add(ObjectProblems.withheld(object, incumbent));
                }
            }
            actions.add(new ObjectAction.Wait(ours.mark().owner(), object.kind(), CacheStatus.SYNCED));
            return;
        }
        Mark mark = ours != null ? Mark.on(live) : observed.formerMarks().get(Json.uid(live));
        Needs.Predecessor predecessor = object.needs().succeeds();
        if (mark == null && predecessor != null && predecessor.is(live)) {
            mark = Mark.ofPredecessor(object, plan.after().name(), predecessor, live);
        }
        // A create-only object is written only to stop its pruning; nsmith may not even have the right to update it.
        boolean mayWrite = object.isCreateOnly()
                ? mark != null && mark.isTakenBack()
                : object.adopt() || (mark != null && !mark.adopted());
        if (!mayWrite) {
            if (object.upkeep() != DesiredObject.Upkeep.EXIST) {
                boolean givesBack = ours != null
                        && ours.mark().isTakenBack()
                        && releases(ours.mark().owner());
                actions.add(givesBack ? writes.letGo(requireNonNull(mark), live) : ObjectProblems.foreign(object));
            }
            return;
        }
        ObjectAction.Write update = writes.update(object, live, mark);
        if (mark != null
                && !mark.fields().equals(mark.watched(object.kind()))
                && object.kind().equals(Kind.SECRET)
                && mark.wants(object.manifest())
                && !update.change().fields().isEmpty()) {
            // The first release never repaired stringData, so this value may be in use, and nowhere else.
            actions.add(ObjectProblems.changedEarlier(object));
        } else if (!Syntax.fitsAnnotations(Namespace.from(update.body()).keys())) {
            actions.add(ObjectProblems.tooLarge(object));
            if (update.leavesOutdatedRights()) {
                actions.add(update.deletion());
            }
        } else if (!(isGoing(live) && update.verb() == ObjectAction.Verb.REPLACE)
                || object.effect() == DesiredObject.Effect.RESTRICTS) {
            actions.add(update);
        } else if (ours == null) {
            actions.add(ObjectProblems.terminating(object, live));
        }
    }

    private boolean mayStillWin(ProvisionedObject ours, DesiredObject object) {
        Owner incumbent = ours.mark().owner();
        if (!object.origin().isEmpty()
                && ours.origin().isEmpty()
                && plan.trace().isInDoubt(incumbent, object.id())) {
            // Whoever writes at an origin may be the one who spoilt the value.
            return true;
        }
        if (plan.releasesEarly(incumbent, object.kind(), ours.origin())
                || (DesiredObject.givesRights(object.kind())
                        && !ours.origin().isEmpty()
                        && ours.origin().equals(object.origin())
                        && !ours.hasContentOf(object, observed.forms()))) {
            // No rule's silence keeps rights that their source has changed.
            return false;
        }
        Trace trace = plan.trace();
        boolean paused = plan.facts().rules().isAudited(incumbent.name())
                && !trace.turns().contains(incumbent);
        // Whatever the order of the rules, whoever writes at an origin must not get an object past a rule that is only
        // silent.
        return paused
                || (!object.origin().isEmpty()
                        && trace.undecided().contains(incumbent)
                        && !incumbent.equals(object.owner())
                        && !ours.hasContentOf(object, observed.forms()))
                || trace.keepsAgainst(incumbent, object.owner())
                || (trace.keptObjects().contains(object.id()) && trace.outranks(incumbent, object.owner()));
    }

    private void prune(Kind kind, Observed.Cache cache, ProvisionedObject ours) {
        Mark mark = ours.mark();
        DesiredObject.Id id = new DesiredObject.Id(kind, mark.name());
        if (mark.isRetained(kind)) {
            if (releases(mark.owner()) || plan.facts().isAbsent(mark.owner())) {
                actions.add(ObjectProblems.retained(mark.owner(), id));
            }
            return;
        }
        if (plan.trace().isInDoubt(mark.owner(), id)) {
            actions.add(ObjectProblems.inDoubt(mark.owner(), id));
            return;
        }
        if (awaiting.contains(id)
                || (mark.hasOrigin() && Desired.Kept.covers(desired.kept(), id, ours.origin()))
                || (!ours.digest().isEmpty()
                        && desired.kept().contains(new Desired.Kept(id, ours.origin(), ours.digest())))) {
            return;
        }
        unwanted.put(id, mark.owner());
        if (cache.status() != CacheStatus.SYNCED
                || cache.resource() == null
                || !(releases(mark.owner()) || plan.releasesEarly(mark.owner(), kind, ours.origin()))
                || misspelt.contains(id.kind())
                || (unsure.contains(id.kind())
                        && DesiredObject.effectOf(kind, ours.origin()) != DesiredObject.Effect.GRANTS)
                || plan.trace().keptObjects().contains(id)) {
            actions.add(new ObjectAction.Wait(mark.owner(), kind, cache.status()));
            return;
        }
        Writes writes = new Writes(cache.resource(), plan.after().name());
        JsonNode live = observed.read().get(id);
        Mark whole = live == null ? null : Mark.on(live);
        if (live == null) {
            actions.add(writes.read(mark.owner(), mark.name(), false));
        } else if (live instanceof ObjectNode object
                && whole != null
                && mark.equals(whole.bounded())
                && !(mark.prune() && isGoing(live))) {
            // The very mark that was judged: another rule may just have taken the object over.
            actions.add(writes.letGo(whole, object));
        }
    }

    /** A rule with a cluster-scoped kind is invalid, which shows only here. */
    private boolean releases(Owner owner) {
        Stream<Observed.Cache> caches = desired.ownedBy(owner).map(object -> observed.cache(object.kind()));
        return plan.releases().test(owner)
                && !desired.undecided().contains(owner)
                && !(owner.isRule() && caches.anyMatch(Observed.Cache::isClusterScoped));
    }

    private static boolean isGoing(JsonNode object) {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    /** Whether it waits for some kind's first list, and so is about to be out of date. */
    public boolean awaitsAList() {
        return all(ObjectAction.Wait.class).stream().anyMatch(wait -> wait.cache() == CacheStatus.STARTING);
    }
}
