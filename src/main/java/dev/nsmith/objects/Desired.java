package dev.nsmith.objects;

import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.Owner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What some sources want of one namespace.
 *
 * @param undecided the owners with an input that is not known, whose objects therefore stay
 * @param actions what a source decided itself, about objects that are not ours
 */
public record Desired(List<DesiredObject> objects, Set<Owner> undecided, List<ObjectAction> actions) {
    static final Desired NOTHING = of(List.of());

    static Desired of(List<DesiredObject> objects) {
        return new Desired(objects, Set.of(), List.of());
    }

    public boolean isEmpty() {
        return objects.isEmpty() && undecided.isEmpty() && actions.isEmpty();
    }

    Desired and(Desired later) {
        if (isEmpty() || later.isEmpty()) {
            return isEmpty() ? later : this;
        }
        Map<DesiredObject.Id, DesiredObject> byId = new LinkedHashMap<>();
        Stream.concat(objects.stream(), later.objects.stream()).forEach(object -> byId.put(object.id(), object));
        return new Desired(
                List.copyOf(byId.values()),
                Stream.concat(undecided.stream(), later.undecided.stream()).collect(Collectors.toSet()),
                Stream.concat(actions.stream(), later.actions.stream()).toList());
    }
}
