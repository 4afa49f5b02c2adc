package dev.nsmith.core.admission;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Departure;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.Requester;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.Unmet;
import dev.nsmith.core.plan.Write;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides on one request. */
public final class Admission {
    private final NamespaceRequest request;
    private final Facts facts;
    private final TakeBack takeBack;
    private final MemoisedLookups lookups;
    private final List<String> warnings;

    private Admission(
            NamespaceRequest request, Facts facts, TakeBack takeBack, MemoisedLookups lookups, List<String> warnings) {
        this.request = request;
        this.facts = facts;
        this.takeBack = takeBack;
        this.lookups = lookups;
        this.warnings = warnings;
    }

    public static Verdict decide(NamespaceRequest request, Facts facts, TakeBack takeBack, Lookups server) {
        Settings settings = facts.settings();
        // The registration leaves these out too, but may have been made with other flags.
        if (settings.excludes(request.namespace().name()) || request.user().equals(settings.serviceAccountUser())) {
            return Verdict.Admit.UNCHANGED;
        }
        NamespaceRequest asIf = request.isDelete() ? request : withTheRulesParent(request, facts, takeBack);
        // OpenShift makes a project with its own rights, which must not take the project's requester into a tree.
        MemoisedLookups lookups = new MemoisedLookups(
                asIf.equals(request) || request.creator().equals(request.user())
                        ? server
                        : server.as(request.creator()));
        Facts current = facts.withTree(lookups.over(facts.tree()));
        List<String> warnings = new ArrayList<>();
        Optional<Verdict> objection = SizeGuard.beforePlanning(request);
        for (Guard guard : settings.each(Guard.class)) {
            if (objection.isEmpty()) {
                objection = guard.check(asIf, current, lookups, warnings::add);
            }
        }
        if (objection.isPresent() || request.isDelete()) {
            return objection.orElse(new Verdict.Admit(List.of(), List.of(), warnings, List.of()));
        }
        Facts resolved = server.withParentOf(asIf.namespace(), current);
        if (request.stored() != null && asIf.edits(Keys.PARENT)) {
            resolved = server.withParentOf(request.stored(), resolved);
        }
        Verdict verdict = new Admission(request, resolved, takeBack, lookups, warnings).decide();
        return verdict instanceof Verdict.Admit admit
                        && hasUnjudgedParent(admit, request, asIf)
                        && !lookups.allows(Trust.ADMINISTER)
                ? new Verdict.Refuse("the rules do not settle on one parent for it; set the label " + Keys.PARENT.name()
                        + " yourself")
                : verdict;
    }

    /** The last plan knows more of the parent than the one that the guards saw, and so may choose another. */
    private static boolean hasUnjudgedParent(Verdict.Admit admit, NamespaceRequest request, NamespaceRequest judged) {
        return admit.changes().stream()
                .anyMatch(change -> change.key().equals(Keys.PARENT)
                        && !Objects.equals(change.to(), judged.namespace().get(Keys.PARENT))
                        && !Objects.equals(change.to(), request.storedValue(Keys.PARENT)));
    }

    /** The guards judge a parent that the request makes a rule give, or take back, as if the requester had done that. */
    private static NamespaceRequest withTheRulesParent(NamespaceRequest request, Facts facts, TakeBack takeBack) {
        if (!facts.rules().givesParents()
                && !Objects.requireNonNullElse(request.storedValue(Keys.RECORD), "")
                        .contains(Keys.PARENT.name())) {
            return request;
        }
        String parent = Planner.plan(Trust.ofAnyone(request, facts), facts, takeBack)
                .after()
                .get(Keys.PARENT);
        Namespace stored = request.stored();
        // What would go in any case is left to the leader.
        if (Objects.equals(parent, request.namespace().get(Keys.PARENT))
                || (stored != null
                        && Planner.plan(PlanInput.stored(stored), facts, takeBack)
                                        .after()
                                        .get(Keys.PARENT)
                                == null)) {
            return request;
        }
        Map<Key, String> keys = new HashMap<>(request.namespace().keys());
        keys.compute(Keys.PARENT, (key, old) -> parent);
        return request.with(request.namespace().withKeys(keys));
    }

    /** Whatever was wrong before, since these judge the request and not the namespace. */
    private List<Unmet> failedByTheRequester(Plan plan) {
        List<String> groups = request.groups();
        if (groups == null || plan.trace().requiring().isEmpty()) {
            return List.of();
        }
        String user = request.creator();
        return (user.equals(request.user())
                        ? new Requester(user, groups, () -> lookups.review(Trust.ADMINISTER))
                        : new Requester(
                                user, List.of(), () -> lookups.server().as(user).allows(Trust.ADMINISTER)))
                .fails(plan, request.stored());
    }

    private Verdict decide() {
        if (request.stored() != null) {
            List<Key> guarded = Keys.GUARDED.stream()
                    .filter(key -> request.edits(key) && (dropsHold(key) || !lookups.allows(Trust.ADMINISTER)))
                    .toList();
            if (!guarded.isEmpty()) {
                return withPutBack(guarded, request.stored());
            }
        }
        PlanInput input = Trust.ofAnyone(request, facts);
        Plan plan = unlessOurOwnRename(plan(input, request.stored()), input);
        // Who is asking matters only if the record that they sent would not stand anyway.
        if (Trust.restores(request) || (plan.changeTo(Keys.RECORD).isPresent() && Trust.bringsRecord(request))) {
            if (lookups.allows(Trust.ADMINISTER)) {
                PlanInput believed = Trust.ofAdministrator(request);
                // What was backed up is taken as it is. An update is judged against what it replaces.
                Namespace baseline = request.stored() == null || Trust.bringsRecord(request)
                        ? request.namespace()
                        : request.stored();
                Plan trusted = plan(believed, baseline);
                Optional<Verdict> unmet = Trust.restores(request) ? Optional.empty() : requirements(trusted);
                return unmet.isPresent() ? unmet.get() : withoutDeferred(believed, trusted, baseline);
            }
            Optional<Verdict> refusal = lookups.refuseIfUnanswered(Trust.ADMINISTER, "send a record");
            if (refusal.isPresent()) {
                return refusal.get();
            }
        }
        Optional<Verdict> refusal =
                plan.problems().isEmpty() && plan.trace().requiring().isEmpty()
                        ? Optional.empty()
                        : requirements(plan).or(() -> SizeGuard.afterPlanning(request, plan));
        for (Guard guard : facts.settings().each(Guard.class)) {
            refusal = refusal.isPresent() ? refusal : guard.review(request, plan, lookups);
        }
        return refusal.isPresent() ? refusal.get() : withoutDeferred(input, plan, request.stored());
    }

    /**
     * A reinvoked call finds a renamed key's source gone and its stored claim standing, and would take the key back. If the
     * request with that source comes out as just this one, there is nothing left to do.
     */
    private Plan unlessOurOwnRename(Plan plan, PlanInput input) {
        if (request.stored() == null || plan.changes().isEmpty() || !request.edits(Keys.RECORD)) {
            return plan;
        }
        Set<Key> sources = facts.rules().rules().stream()
                .flatMap(rule -> rule.get(Spec.REMOVE).stream())
                .filter(key -> request.edits(key) && request.namespace().get(key) == null)
                .collect(Collectors.toSet());
        Plan first = sources.isEmpty() ? plan : plan(input.bringing(sources, request::storedValue), request.stored());
        return first.after().equals(request.namespace()) ? first.carriedOut(first.after()) : plan;
    }

    /** Even an administrator releases a namespace only by saying so, and not by replacing all its labels. */
    private boolean dropsHold(Key key) {
        return key.equals(Keys.READY)
                && request.namespace().get(key) == null
                && "false".equals(request.storedValue(key));
    }

    /** The installation's policy would refuse the request whole, though a tool that replaces all labels means no harm. */
    private Verdict withPutBack(List<Key> guarded, Namespace stored) {
        List<Change> putBack = guarded.stream()
                .map(key -> new Change(
                        key,
                        request.namespace().get(key),
                        stored.get(key),
                        new Write(Write.Cause.DERIVED, Owner.NSMITH, stored.get(key), false)))
                .toList();

        Verdict verdict = new Admission(
                        request.with(Change.applied(putBack, request.namespace())), facts, takeBack, lookups, warnings)
                .decide();
        return verdict instanceof Verdict.Admit admit
                ? new Verdict.Admit(
                        joined(putBack, admit.changes()),
                        joined(putBack, admit.overridden()),
                        joined(putBack.stream().map(Admission::warning).toList(), admit.warnings()),
                        admit.rules())
                : verdict;
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** What already fails is no reason to refuse, or the namespace could never be mended a step at a time. */
    private Optional<Verdict> requirements(Plan plan) {
        List<Unmet> unmet = plan.trace().unmet();
        List<Unmet> before = unmet.isEmpty() || request.stored() == null
                ? List.of()
                : Planner.plan(PlanInput.stored(request.stored()), facts, takeBack)
                        .trace()
                        .unmet();
        List<Unmet> fresh =
                joined(unmet.stream().filter(each -> !each.isAmong(before)).toList(), failedByTheRequester(plan));
        if (fresh.isEmpty()) {
            return Optional.empty();
        }
        String name = plan.after().name();
        // Helm and many scripts send a bare create each time, and tolerate only this answer.
        return Optional.of(
                request.stored() == null && lookups.read(name).isPresent()
                        ? new Verdict.Refuse("namespace " + name + " already exists", true)
                        : new Verdict.Refuse(
                                "namespace " + name + " does not meet its requirements: " + Unmet.describe(fresh)));
    }

    /** In an update, the policy would take our change of a guarded label for the requester's. The leader makes it instead. */
    private Plan plan(PlanInput input, @Nullable Namespace baseline) {
        Plan plan = planTakingBack(input, baseline);
        for (Change change : request.stored() == null ? List.<Change>of() : plan.changes()) {
            if (Keys.GUARDED.contains(change.key()) && !request.edits(change.key())) {
                return planTakingBack(input.freezing(Keys.GUARDED), baseline);
            }
        }
        return plan;
    }

    /** Takes back only what the request itself causes: this replica's rules may be a moment out of date. */
    private Plan planTakingBack(PlanInput input, @Nullable Namespace baseline) {
        Plan plan = Planner.plan(input, facts, takeBack);
        if (baseline == null
                || (takenBack(plan, input).isEmpty() && plan.trace().left().isEmpty())) {
            return plan;
        }
        PlanInput before = PlanInput.stored(baseline);
        Plan anyway = Planner.plan(before, facts, takeBack);
        List<Rule> left = anyway.trace().left();
        Set<Key> notItsDoing = takenBack(anyway, before);
        return notItsDoing.isEmpty() && left.isEmpty()
                ? plan
                : Planner.plan(
                        input,
                        facts,
                        takeBack.sparing(notItsDoing)
                                .departing(rule ->
                                        left.contains(rule) ? Departure.LEFT_TO_THE_LEADER : Departure.AT_ONCE));
    }

    private static Set<Key> takenBack(Plan plan, PlanInput input) {
        Set<Key> keys = new HashSet<>();
        plan.changes().stream()
                .filter(change -> change.reason().cause() == Write.Cause.TAKEN_BACK)
                .forEach(change -> keys.add(change.key()));
        if (!plan.managed().creatorUsers().containsAll(input.record().managed().creatorUsers())) {
            keys.add(Keys.RECORD);
        }
        return keys;
    }

    private Verdict withoutDeferred(PlanInput input, Plan plan, @Nullable Namespace baseline) {
        for (Guard guard : facts.settings().each(Guard.class)) {
            Guard.Deferral deferral = guard.defer(request, plan, lookups).orElse(null);
            if (deferral != null) {
                PlanInput without = input.freezing(deferral.keys());
                warnings.add(deferral.warning());
                return withoutDeferred(without, plan(without, baseline), baseline);
            }
        }
        return admit(plan);
    }

    private Verdict admit(Plan plan) {
        List<Change> overridden = new ArrayList<>();
        for (Change change : plan.changes()) {
            if (overrides(change, plan)) {
                overridden.add(change);
                warnings.add(warning(change));
            }
        }
        plan.problems().forEach(problem -> warnings.add(problem.describe()));
        return new Verdict.Admit(
                plan.changes(), overridden, warnings, plan.trace().applied());
    }

    /** Whether it changes a value that was the requester's, or puts back a key that they dropped. */
    private boolean overrides(Change change, Plan plan) {
        if (change.isRecord()) {
            return false;
        }
        Claim claim = plan.managed().claims().get(change.key());
        boolean replacesStored =
                claim != null && claim.replaced() != null && claim.replaced().equals(change.from());
        return request.edits(change.key()) || replacesStored || change.reason().cause() == Write.Cause.REMOVED;
    }

    private static String warning(Change change) {
        String by = " (" + change.reason().describe() + ")";
        if (change.to() == null) {
            return change.key() + " was removed" + by;
        }
        // The names come before the value, which is what a client cuts off.
        return change.key() + (change.from() == null ? " was put back" : " was overridden") + by + ": "
                + Text.quote(change.to());
    }
}
