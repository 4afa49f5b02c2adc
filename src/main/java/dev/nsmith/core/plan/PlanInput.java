package dev.nsmith.core.plan;

import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.kube.model.Key;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A namespace to plan, with the record that is believed of it.
 *
 * @param record its claims all hold for the namespace's present keys
 * @param edited the keys that a request adds, changes or drops
 * @param ownBefore the users' own keys before the request
 * @param frozen keys that must stay as they are
 * @param wasInTree whether it is or was in a tree, so that a tree's keys on it are ours to remove
 *
 * @param provisioned whether every object is in place for which a rule holds its Pods
 * @param joins whether a rule may give it a parent, which lets it at what that shares
 */
public record PlanInput(
        Namespace namespace,
        StoredRecord record,
        Set<Key> edited,
        Map<Key, String> ownBefore,
        Set<Key> frozen,
        boolean wasInTree,

        boolean provisioned,
        boolean joins) {

    /** A namespace as the API server holds it. */
    public static PlanInput stored(Namespace namespace) {
        StoredRecord record = StoredRecord.of(namespace);
        return new PlanInput(
                namespace,
                record.with(record.managed().standingOn(namespace.keys())),
                Set.of(),
                Map.of(),
                Set.of(),
                namespace.showsMembership(),
                false,
                false);
    }

    public PlanInput provisioned(boolean inPlace) {
        return new PlanInput(namespace, record, edited, ownBefore, frozen, wasInTree, inPlace, joins);
    }

    public PlanInput joining(boolean allowed) {
        return new PlanInput(namespace, record, edited, ownBefore, frozen, wasInTree, provisioned, allowed);
    }

    PlanInput withKeys(Map<Key, String> keys) {
        return new PlanInput(
                namespace.withKeys(keys), record, edited, ownBefore, frozen, wasInTree, provisioned, joins);
    }

    /** This input, as if a request had given these keys those values. Null drops a key. */
    public PlanInput bringing(Set<Key> brought, Function<Key, @Nullable String> values) {
        Map<Key, String> keys = new HashMap<>(namespace.keys());
        brought.forEach(key -> keys.compute(key, (unused, old) -> values.apply(key)));
        return unstoring(namespace.withKeys(keys), record.with(record.managed().withoutClaimsOn(brought)), brought);
    }

    public PlanInput freezing(Collection<Key> keys) {
        Set<Key> all = new HashSet<>(frozen);
        all.addAll(keys);
        return new PlanInput(namespace, record, edited, ownBefore, all, wasInTree, provisioned, joins);
    }

    public PlanInput withRecord(StoredRecord believed) {
        return new PlanInput(namespace, believed, edited, ownBefore, frozen, wasInTree, provisioned, joins);
    }

    public PlanInput createdBy(@Nullable String creator) {
        return withRecord(record.with(record.managed().withCreator(creator)));
    }

    public PlanInput restored(boolean isRestored) {
        return withRecord(record.with(record.managed().withRestored(isRestored)));
    }

    /** The input of the next pass, which starts from the result of this one. */
    PlanInput next(Namespace planned) {
        PlanInput stored = stored(planned).createdBy(record.managed().creator());
        // Like a request's values, those of an earlier pass were never stored, and so cannot be replaced ones.
        return unstoring(planned, stored.record, namespace.keysDifferingFrom(planned));
    }

    private PlanInput unstoring(Namespace changed, StoredRecord believed, Set<Key> keys) {
        Set<Key> unstored = new HashSet<>(edited);
        unstored.addAll(keys);
        Map<Key, String> own = edited.isEmpty() ? record.managed().undo(namespace.keys()) : ownBefore;
        return new PlanInput(changed, believed, unstored, own, frozen, wasInTree, provisioned, joins);
    }
}
