package dev.nsmith.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.brokers.Brokers;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Kind;
import dev.nsmith.model.ObjectChange;
import dev.nsmith.model.Owner;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Resource;
import dev.nsmith.plan.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Compares one namespace's objects with what is wanted. It reads live whatever the cache does not vouch for. */
final class Surveyor {
    /** Velero skips an object that exists, so a restore gets a head start. */
    private static final Duration RESTORE_TIME = Duration.ofMinutes(10);

    private final Cluster cluster;
    private final Inventory inventory;
    private final Plan plan;
    private final String namespace;
    private final List<Step> steps = new ArrayList<>();
    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<Owner> keptFor = new HashSet<>();
    /** Nothing of these kinds is pruned, since a successor may be missing. */
    private final Set<Kind> unread = new HashSet<>();

    Surveyor(Cluster cluster, Inventory inventory, Plan plan) {
        this.cluster = cluster;
        this.inventory = inventory;
        this.plan = plan;
        this.namespace = plan.after().name();
    }

    /** Pruning comes last, so that a renamed quota leaves no moment without one. */
    Survey survey(List<DesiredObject> wanted, Predicate<Owner> releases) {
        // A Broker comes after its ServiceAccount and RoleBinding, whichever watch is first to list.
        boolean brokersWait = wanted.stream()
                .filter(object -> object.owner().equals(Brokers.OWNER))
                .anyMatch(object -> inventory.shelf(object.kind()).watch().status() == CacheStatus.STARTING);
        wanted.stream()
                .filter(object -> !(brokersWait && object.owner().equals(Brokers.OWNER)))
                .forEach(this::inspect);
        Set<DesiredObject.Id> spokenFor =
                wanted.stream().map(DesiredObject::id).collect(Collectors.toCollection(HashSet::new));
        Set<Kind> emptied = new HashSet<>(plan.unwantedKinds());
        for (Inventory.Shelf shelf : inventory.shelves()) {
            if (!shelf.watch().status().isKnown()) {
                emptied.remove(shelf.kind());
            }
            shelf.in(namespace).map(Provisioned::mark).filter(Mark::prune).forEach(mark -> {
                if (!spokenFor.add(new DesiredObject.Id(shelf.kind(), mark.name()))) {
                    return;
                }
                if (releases.test(mark.owner()) && !isInvalid(mark.owner()) && !isSpared(shelf.kind(), mark)) {
                    shelf.resource().ifPresent(resource -> prune(new ObjectWriter(cluster, resource, namespace), mark));
                } else {
                    keptFor.add(mark.owner());
                    emptied.remove(shelf.kind());
                }
            });
        }
        emptied.removeAll(unread);
        return new Survey(wanted, steps, List.copyOf(problems), emptied, keptFor);
    }

    private boolean isSpared(Kind kind, Mark mark) {
        return unread.contains(kind) || plan.trace().heldObjects().contains(new DesiredObject.Id(kind, mark.name()));
    }

    /** A kind's scope is known only here. */
    private boolean isInvalid(Owner owner) {
        return plan.objects().stream()
                .filter(object -> object.owner().equals(owner))
                .flatMap(object -> inventory.shelf(object.kind()).watch().resource().stream())
                .anyMatch(resource -> !resource.namespaced());
    }

    private void inspect(DesiredObject desired) {
        Inventory.Shelf shelf = inventory.shelf(desired.kind());
        Optional<Problem> obstacle = Obstacles.toKind(shelf, desired.owner());
        obstacle.ifPresent(problems::add);
        Resource resource = shelf.resource().orElse(null);
        if (obstacle.isPresent() || resource == null) {
            return;
        }
        String name = desired.id().name();
        if (shelf.in(namespace).noneMatch(ours -> ours.mark().name().equals(name) && ours.satisfies(desired))) {
            ObjectWriter writer = new ObjectWriter(cluster, resource, namespace);
            try {
                writer.read(name).ifPresentOrElse(live -> repair(writer, desired, live), () -> create(writer, desired));
            } catch (ApiException e) {
                unread.add(desired.kind());
                problems.add(Obstacles.refusal(desired, resource, e));
            }
        }
    }

    private void create(ObjectWriter writer, DesiredObject desired) {
        Instant created = plan.after().created();
        if (plan.after().get(Keys.RESTORED) != null
                && created != null
                && Instant.now().isBefore(created.plus(RESTORE_TIME))) {
            problems.add(Obstacles.restoring(desired));
        } else {
            add(ObjectChange.Action.CREATE, writer, desired, () -> writer.create(desired, false));
        }
    }

    private void repair(ObjectWriter writer, DesiredObject desired, ObjectNode live) {
        Provisioned ours = Provisioned.from(live);
        boolean going = live.path("metadata").hasNonNull("deletionTimestamp");
        if (ours != null && (going || (ours.satisfies(desired) && ours.intact()))) {
            return;
        }
        if (ours != null && plan.trace().holdsAgainst(ours.mark().owner(), desired.owner())) {
            return;
        }
        Mark mark = ours != null
                ? ours.mark()
                : inventory.formerMark(
                        namespace, live.path("metadata").path("uid").asText());
        // A create-only object is written only to stop its pruning; nsmith may not even update a Broker.
        boolean writes = desired.isCreateOnly()
                ? mark != null && mark.prune()
                : desired.adopt() || (mark != null && !mark.adopted());
        if (writes && !going) {
            add(ObjectChange.Action.UPDATE, writer, desired, () -> writer.repair(desired, live, mark));
        } else {
            // No watch tells when an unmarked object is gone. A standing problem keeps it polled.
            problems.add(Obstacles.foreign(desired));
        }
    }

    private void add(ObjectChange.Action action, ObjectWriter writer, DesiredObject desired, Runnable write) {
        ObjectChange change = writer.change(action, desired.id().name(), desired.owner());
        steps.add(new Step(
                change,
                desired.owner(),
                desired.manifest().hashCode(),
                write,
                error -> Obstacles.refusal(desired, writer.resource(), error)));
    }

    /** The live object must bear the very mark that was judged: another rule may just have taken it over. */
    private void prune(ObjectWriter writer, Mark mark) {
        Kind kind = writer.resource().kind();
        Function<ApiException, Problem> refusal = error -> Obstacles.failure(
                mark.owner(), "cannot prune " + kind.name() + " " + mark.name() + ": " + error.getMessage());
        ObjectChange change = writer.change(ObjectChange.Action.DELETE, mark.name(), mark.owner());
        try {
            writer.read(mark.name())
                    .filter(live ->
                            mark.equals(Mark.on(live)) && !live.path("metadata").hasNonNull("deletionTimestamp"))
                    .ifPresent(
                            live -> steps.add(new Step(change, mark.owner(), 0, () -> writer.delete(live), refusal)));
        } catch (ApiException e) {
            unread.add(kind);
            problems.add(refusal.apply(e));
        }
    }
}
