package dev.nsmith.core.model;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why something could not be done. docs/reference/problems.md explains each. */
public enum Reason {
    INVALID,
    NEVER_SETTLES,
    PATCH_REFUSED,
    CONFLICT,
    UNREADABLE,
    KIND_MISSING,
    FORBIDDEN,
    PROVISIONING_FAILED,
    SOURCE_MISSING,
    FEATURE_OFF,
    PROJECT_UNKNOWN,
    PROJECT_AMBIGUOUS,
    PROJECT_NEEDS_APPROVAL,
    NO_VALUE,
    NO_CREATOR,
    INVALID_VALUE,
    TOO_LARGE,
    FOREIGN_OBJECT,
    NOT_COPIED,
    WAITING_FOR_RESTORE,
    TERMINATING,
    PRUNE_PENDING,
    TAKE_BACK_PAUSED,
    RETAINED,
    LABEL_SET_LATER,
    WOULD_JOIN,
    WOULD_CHANGE,
    REQUIREMENT_NOT_MET,
    PODS_HELD,
    UNREADABLE_RECORD,
    ORPHAN,
    CYCLE,
    ANCESTOR_LABEL_TAKEN,
    INVALID_RESOURCE_POOL,
    CHILD_NAMESPACE_GONE,
    OVER_BUDGET,
    NO_SHARE,
    CHILD_NAMESPACE,
    RULE_ABSENT,
    OTHER_MANAGER,
    POD_SECURITY,
    NO_RULES,
    NOT_RECORDED,
    NOT_VALIDATED,
    EXCLUDED,
    AUDIT,
    OTHER_RULES,
    /** Knative's word for any trouble with a Broker. */
    NAMESPACE_RECONCILE_FAILURE,
    /** Open Cluster Management's word for all news of a policy. */
    POLICY_PROPAGATION;

    /** Whether an object could not be written, as opposed to being left alone. */
    public boolean isFailure() {
        return List.of(KIND_MISSING, FORBIDDEN, INVALID, PROVISIONING_FAILED, NAMESPACE_RECONCILE_FAILURE)
                .contains(this);
    }

    /** Any other problem, such as a placeholder with no value in one namespace, leaves its rule Ready. */
    public boolean isBlocking() {
        return isFailure()
                || List.of(
                                NEVER_SETTLES,
                                PROJECT_UNKNOWN,
                                PROJECT_AMBIGUOUS,
                                PATCH_REFUSED,
                                CONFLICT,
                                UNREADABLE,
                                SOURCE_MISSING,
                                FEATURE_OFF,
                                TAKE_BACK_PAUSED)
                        .contains(this);
    }

    /** Whether it lasts until someone changes the rule or the installation. */
    public boolean needsAnEdit() {
        return List.of(INVALID, FORBIDDEN, NEVER_SETTLES, PROJECT_AMBIGUOUS, FEATURE_OFF, TAKE_BACK_PAUSED)
                .contains(this);
    }

    /** In UpperCamelCase, as Events and conditions spell it. */
    @Override
    public String toString() {
        return Stream.of(name().split("_", -1))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining());
    }
}
