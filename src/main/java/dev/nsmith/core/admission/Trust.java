package dev.nsmith.core.admission;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides how much of the record in a request to believe. */
public final class Trust {
    /** An administrator is whoever may do this. */
    public static final ResourceAttributes ADMINISTER =
            new ResourceAttributes("update", "nsmith.dev", "v1", "namespacerules", "", "");

    private Trust() {}

    /** Whether an administrator's request would replace the stored record: a restore, or a backfill. */
    static boolean bringsRecord(NamespaceRequest request) {
        return request.namespace().get(Keys.RECORD) != null
                && request.edits(Keys.RECORD)
                && StoredRecord.of(request.namespace()).state() != StoredRecord.State.MISPLACED;
    }

    /**
     * Whether it says that it restores a namespace, which an administrator does without becoming its creator. Velero sends
     * a namespace as it was backed up, record and all, and adds no label of its own.
     */
    static boolean restores(NamespaceRequest request) {
        return (request.stored() == null && request.sentRecord() && bringsRecord(request))
                || (request.namespace().get(Keys.RESTORED) != null && request.edits(Keys.RESTORED));
    }

    static PlanInput ofAdministrator(NamespaceRequest request) {
        PlanInput input = bringsRecord(request) ? PlanInput.stored(request.namespace()) : ofStoredRecord(request);
        if (restores(request)) {
            return (request.stored() == null && !bringsRecord(request) ? input.createdBy(null) : input).restored(true);
        }
        return request.stored() == null && input.record().managed().creator() == null
                ? input.createdBy(request.creator())
                : input;
    }

    /**
     * The stored record, plus the request's claims on keys that the rules set right now. A reinvoked call sees our
     * own first patch as part of the request, and needs just that much.
     */
    static PlanInput ofAnyone(NamespaceRequest request, Facts facts) {
        if (!bringsRecord(request)) {
            return ofStoredRecord(request);
        }
        Managed sent = PlanInput.stored(request.namespace()).record().managed();
        PlanInput input = request.stored() == null
                ? keepingCreatorFor(sent, ofStoredRecord(request), facts)
                : ofStoredRecord(request);
        Map<Key, Claim> offered = new HashMap<>(sent.claims());
        offered.keySet().retainAll(input.edited());
        while (!offered.isEmpty()) {
            PlanInput believing = believing(input, offered, facts);
            Plan plan = Planner.plan(believing, facts, TakeBack.EDITS);
            Set<Key> changed = plan.changes().stream().map(Change::key).collect(Collectors.toSet());
            if (!offered.keySet().removeIf(key -> changed.contains(key) || !setsAgain(plan, key))) {
                return believing;
            }
        }
        return input;
    }

    private static PlanInput ofStoredRecord(NamespaceRequest request) {
        Namespace namespace = request.namespace();
        Namespace stored = Objects.requireNonNullElse(request.stored(), namespace.withKeys(Map.of()));
        PlanInput before = PlanInput.stored(stored);
        Managed managed = before.record().managed();
        PlanInput input = new PlanInput(
                namespace,
                before.record().with(managed.standingOn(namespace.keys())),
                namespace.keysDifferingFrom(stored),
                managed.undo(stored.keys()),
                Set.of(),
                before.wasInTree() || namespace.showsMembership(),
                false,
                request.stored() == null);
        if (request.stored() == null) {
            return input.createdBy(request.creator());
        }
        // Anyone may end the wait for a restore, by dropping the label.
        return request.edits(Keys.RESTORED) && namespace.get(Keys.RESTORED) == null ? input.restored(false) : input;
    }

    /** The creator is the requester in any case. A rule that our first patch made stop matching still gets to keep that. */
    private static PlanInput keepingCreatorFor(Managed sent, PlanInput input, Facts facts) {
        Set<Owner> users = sent.creatorUsers().stream()
                .filter(owner -> isOurs(owner, facts))
                .collect(Collectors.toSet());
        Managed managed = input.record().managed();
        return input.withRecord(input.record()
                .with(new Managed(
                        managed.namespace(), Map.of(), managed.creator(), users, Set.of(), Map.of(), false, Set.of())));
    }

    private static boolean isOurs(Owner owner, Facts facts) {
        return owner.installation().equals(facts.installation())
                && facts.rules().isValid(owner.name());
    }

    /** Takes the keys for ours. What each replaced comes from the stored namespace, and never from the request. */
    private static PlanInput believing(PlanInput input, Map<Key, Claim> offered, Facts facts) {
        Managed managed = input.record().managed();
        Map<Key, Claim> claims = new HashMap<>(managed.claims());
        offered.forEach((key, claim) -> {
            if (isOurs(claim.owner(), facts) || claim.owner().equals(Owner.TREE)) {
                claims.put(
                        key,
                        new Claim(
                                claim.owner(), claim.value(), input.ownBefore().get(key), false));
            }
        });
        return input.withRecord(input.record().with(managed.withClaims(claims)));
    }

    private static boolean setsAgain(Plan plan, Key key) {
        List<Write> writes = plan.trace().writesTo(key);
        return !writes.isEmpty() && writes.get(writes.size() - 1).cause() != Write.Cause.KEPT;
    }
}
