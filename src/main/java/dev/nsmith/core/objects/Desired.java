package dev.nsmith.core.objects;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Owner;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What some sources want of one namespace.
 *
 * @param undecided the owners with an input that is not known, whose objects therefore stay
 * @param actions what a source decided itself, about objects that are not ours
 * @param kept the objects that stay as they are, since it is not known what their origin has
 * @param unwanted the objects of others from which a source takes something back, now or once that is allowed
 * @param gaps for each owner, what it asks for and cannot have yet. Pods that it holds wait for that too
 */
public record Desired(
        List<DesiredObject> objects,
        Set<Owner> undecided,
        List<ObjectAction> actions,
        Set<Kept> kept,
        Map<DesiredObject.Id, Owner> unwanted,
        List<Map.Entry<Owner, String>> gaps) {
    public static final Desired NOTHING = of(List.of());

    /** An empty name stands for the whole kind, and an empty origin for any. With a digest, only that content is kept. */
    public record Kept(DesiredObject.Id id, String origin, String digest) {
        public Kept(DesiredObject.Id id, String origin) {
            this(id, origin, "");
        }

        public static boolean covers(Set<Kept> kept, DesiredObject.Id id, String origin) {
            return kept.contains(new Kept(id, origin))
                    || kept.contains(new Kept(id, ""))
                    || kept.contains(new Kept(new DesiredObject.Id(id.kind(), ""), ""));
        }
    }

    public Desired(List<DesiredObject> objects, Set<Owner> undecided, List<ObjectAction> actions) {
        this(objects, undecided, actions, Set.of(), Map.of(), List.of());
    }

    public static Desired of(List<DesiredObject> objects) {
        return new Desired(objects, Set.of(), List.of());
    }

    public Stream<DesiredObject> named(DesiredObject.Id id) {
        return objects.stream().filter(object -> object.id().equals(id));
    }

    Stream<DesiredObject> ownedBy(Owner owner) {
        return objects.stream().filter(object -> object.owner().equals(owner));
    }

    /** Of two objects with one name the later wins, unless the earlier is a feature's own restriction. */
    Desired and(Desired later) {
        if (equals(NOTHING) || later.equals(NOTHING)) {
            return equals(NOTHING) ? later : this;
        }
        Map<DesiredObject.Id, DesiredObject> byId = new LinkedHashMap<>();
        for (DesiredObject object : both(objects, later.objects)) {
            DesiredObject earlier = byId.get(object.id());
            if (earlier == null || earlier.owner().isRule() || earlier.effect() != DesiredObject.Effect.RESTRICTS) {
                byId.put(object.id(), object);
            }
        }
        Map<DesiredObject.Id, Owner> bothUnwanted = new HashMap<>(unwanted);
        bothUnwanted.putAll(later.unwanted);
        return new Desired(
                List.copyOf(byId.values()),
                Set.copyOf(both(undecided, later.undecided)),
                both(actions, later.actions),
                Set.copyOf(both(kept, later.kept)),
                bothUnwanted,
                both(gaps, later.gaps));
    }

    private static <T> List<T> both(Collection<T> first, Collection<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
