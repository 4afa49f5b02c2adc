package dev.nsmith.feature.children;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.plan.Plan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of the namespace of an expired or deleted ChildNamespace. Any doubt keeps it. */
final class ChildDeletion {
    static final String HAS_CHILDREN = "it has children";

    /** Who asks for the namespace now. */
    enum Claimant {
        NOBODY,
        /** The ChildNamespace that it was made for. A cache may still show one that has gone. */
        ORIGINAL,
        /** One that replaced it within the grace period, and takes its place. */
        HEIR,
        /** A later one, which adopts the namespace and never deletes it. */
        SUCCESSOR
    }

    enum Step {
        /** Whatever deletion was seen is void. */
        CANCEL,
        LEAVE,
        REPORT_THAT_IT_STAYS,
        AWAIT_CHILDREN,
        AWAIT_GRACE,
        DELETE
    }

    private ChildDeletion() {}

    /**
     * Only a deletion that a leader watched counts. A ChildNamespace that is merely absent keeps its namespace.
     *
     * @param due the end of the grace period, if a leader saw that very ChildNamespace go with the policy Delete
     */
    static Step next(Claimant claimant, @Nullable Instant due, boolean hasChildren, Instant now) {
        if (claimant == Claimant.SUCCESSOR) {
            return Step.CANCEL;
        }
        if (claimant != Claimant.NOBODY) {
            return Step.LEAVE;
        }
        if (due == null) {
            return Step.REPORT_THAT_IT_STAYS;
        }
        if (hasChildren) {
            return Step.AWAIT_CHILDREN;
        }
        return now.isBefore(due) ? Step.AWAIT_GRACE : Step.DELETE;
    }

    static Claimant claimantOf(
            Namespace namespace, List<ChildNamespace> ofThatName, Predicate<ChildNamespace> inherits) {
        if (ofThatName.stream().anyMatch(child -> namespace.has(ChildNamespace.BORN_OF, child.uid()))) {
            return Claimant.ORIGINAL;
        }
        if (ofThatName.stream().anyMatch(inherits)) {
            return Claimant.HEIR;
        }
        return ofThatName.stream().anyMatch(child -> child.parent().equals(namespace.declaredParent()))
                ? Claimant.SUCCESSOR
                : Claimant.NOBODY;
    }

    static String parentAtBirth(Namespace namespace) {
        return namespace.keys().getOrDefault(ChildNamespace.BORN_UNDER, "").replaceFirst("(?s)/.*", "");
    }

    /** Whether a leader has noted that it saw the ChildNamespace go. A note that is older than the namespace came from a backup. */
    static boolean isNoted(Namespace namespace) {
        String due = namespace.get(Keys.DELETE_AFTER);
        // Times in UTC sort as their text does.
        return due != null
                && namespace.get(ChildNamespace.EXPIRED) == null
                && namespace.created() != null
                && due.compareTo(namespace.created().toString()) >= 0;
    }

    /** Empty if it may go. The plan, the UID of the CRD and whether it has children must all be from live reads. */
    static Optional<String> obstacle(String bornUnder, Plan plan, Optional<String> definitionUid, boolean hasChildren) {
        Namespace namespace = plan.input().namespace();
        CachedNamespace parent = plan.facts().tree().get(bornUnder);

        if (definitionUid
                .filter(uid -> namespace.has(ChildNamespace.BORN_UNDER, bornUnder + "/" + uid))
                .isEmpty()) {
            return Optional.of("the ChildNamespace CRD was replaced after it was created");
        }
        if (!bornUnder.equals(namespace.declaredParent())) {
            return Optional.of("it was moved");
        }
        if (!plan.position().isMember() || parent == null || parent.terminating()) {
            return Optional.of("it is an orphan");
        }
        if (namespace.get(Keys.PROTECTED) != null || plan.after().get(Keys.PROTECTED) != null) {
            return Optional.of("it is protected");
        }
        return hasChildren || !namespace.has(Keys.ROLE_LABEL, "leaf") ? Optional.of(HAS_CHILDREN) : Optional.empty();
    }
}
