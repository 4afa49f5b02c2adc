package dev.nsmith.feature.children;

import dev.nsmith.core.admission.Admission;
import dev.nsmith.core.admission.Lookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.Trust;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.Requester;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.Unmet;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.engine.ReadyCondition;
import dev.nsmith.feature.hierarchy.Hierarchy;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Judges a ChildNamespace, at {@code kubectl apply} and again before the leader acts. */
final class ChildGuard {
    static final String CAP_REACHED = "CapReached";

    /** With the reason that the condition Ready gives. */
    record Refusal(String reason, String message) {
        /** Whether what is missing may be further down in the same file. */
        boolean lacksSetUp() {
            return List.of("NoTree", "NoRule").contains(reason);
        }

        ReadyCondition condition() {
            boolean mayPass = lacksSetUp() || List.of(CAP_REACHED, "Unreadable").contains(reason);
            return new ReadyCondition(false, reason, message, !mayPass);
        }
    }

    private final ChildNamespace child;
    private final Facts facts;
    private final Resolver resolver;

    /** Most checks need the parent's plan, and the verdict on the new namespace. */
    private final Map<String, Optional<Plan>> plans = new HashMap<>();

    private final Map<Namespace, Verdict> creates = new HashMap<>();

    ChildGuard(ChildNamespace child, Facts facts, Resolver resolver) {
        this.child = child;
        this.facts = facts;
        this.resolver = resolver;
    }

    /** Empty if its namespace may be created or, if that is a child of its parent already, adopted. */
    Optional<Refusal> check() {
        String name = child.name();
        CachedNamespace existing = facts.tree().get(name);
        if (!Syntax.isNamespaceName(name)) {
            return refuse(
                    "InvalidName",
                    Text.quote(name) + " is not a namespace name; use up to 63 of a-z, 0-9 and -, and no generateName");
        }
        if (facts.settings().excludes(name)) {
            return refuse("NameExcluded", "nsmith never touches a namespace called " + name + "; choose another name");
        }
        if (existing != null && !child.parent().equals(existing.declaredParent())) {
            return refuse(
                    "NameTaken",
                    "namespace " + name + " exists, and is no child of " + child.parent() + "; choose another name");
        }
        if (existing != null) {
            return checkKeys();
        }
        return checkKeys()
                .or(() -> checkRoom(top -> facts.tree().descendants(top).count()))
                .or(this::checkName)
                .or(this::checkBirth);
    }

    /** Empty if its parent may have children, with such labels and annotations. */
    Optional<Refusal> checkKeys() {
        CachedNamespace parent = facts.tree().get(child.parent());
        if (parent == null || parent.terminating() || !facts.positionOf(parent).isMember()) {
            return refuse(
                    "NoTree",
                    child.parent()
                            + " is in no tree, or is being deleted; ask an administrator to give it a parent, or make it a root");
        }
        Plan plan = planOf(parent).orElse(null);
        if (plan == null) {
            return unreadable(parent.name());
        }
        ChildPolicy policy = ChildPolicy.of(plan).orElse(null);
        if (policy == null) {
            return refuse(
                    "NoRule",
                    "no NamespaceRule with children matches " + child.parent() + "; ask an administrator for one");
        }
        List<Key> allowed = policy.limits().allowedKeys();
        for (Map.Entry<Key, String> entry : child.keys().entrySet()) {
            Key key = entry.getKey();
            if (!Syntax.isKey(key) || !policy.limits().allows(key)) {
                return refuse(
                        "KeyNotAllowed",
                        "rule " + policy.rule() + " does not allow " + Text.shorten(key.toString(), 100)
                                + "; it allows " + (allowed.isEmpty() ? "no keys" : allowed));
            }
            if ((key.isLabel() && !Syntax.isLabelValue(entry.getValue()))
                    || Syntax.podSecurityFault(key, entry.getValue()).isPresent()) {
                return refuse("KeyNotAllowed", Text.quote(entry.getValue()) + " is not a valid value of " + key);
            }
        }
        return Optional.empty();
    }

    /** Its namespace as its keys and all rules leave it: a new one, or this one with the keys that were edited since. */
    Namespace planned(@Nullable Namespace stored) {
        return outcomeOf(requested(stored), stored).orElseThrow(() -> ApiException.stale(child + " is refused by now"));
    }

    /** Empty if the namespace that was made for it may get its present keys. */
    Optional<Refusal> checkEdit(Namespace stored) {
        return checkKeys().or(() -> refusalOf(admit(requested(stored), stored)));
    }

    /** Judges what only the request can show: who writes it, and when. The leader has neither, and does not ask again. */
    Optional<String> checkWriter(String user, List<String> groups, Lookups lookups) {
        Optional<String> tooLong = parentPolicy().flatMap(policy -> policy.refusalOfTtl(child, facts.now()));
        Namespace existing = resolver.whole(facts.tree().get(child.name())).orElse(null);
        Namespace born = existing != null && child.bore(existing) ? existing : null;
        if (tooLong.isPresent()
                || facts.rules().rules().stream()
                        .allMatch(rule -> rule.find(Spec.REQUIRE).isEmpty())
                || (existing != null && child.keys().equals(born == null ? Map.of() : child.appliedKeys()))) {
            return tooLong;
        }
        // One that adopts a namespace would make it anew with its own keys.
        Namespace requested = requested(born);
        Namespace planned = outcomeOf(requested, born).orElse(requested);
        Plan plan = Planner.plan(
                PlanInput.stored(planned).createdBy(child.creator()),
                resolver.withParentOf(planned, facts),
                TakeBack.NOTHING);
        List<Unmet> unmet = new Requester(user, groups, () -> lookups.allows(Trust.ADMINISTER)).fails(plan, born);
        return unmet.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "namespace " + child.name() + " does not meet its requirements: " + Unmet.describe(unmet));
    }

    /** The function counts the namespaces below one, terminating ones included: a finalizer can keep one, and all that it holds. */
    Optional<Refusal> checkRoom(ToLongFunction<String> descendants) {
        ChildPolicy own = parentPolicy().orElse(null);
        if (own == null) {
            return unreadable(child.parent());
        }
        String prefix = own.prefix().orElseThrow();
        if (!child.name().startsWith(prefix)) {
            return refuse("WrongPrefix", "rule " + own.rule() + " wants the name to start with " + Text.quote(prefix));
        }
        if (facts.tree().children(child.name()).findAny().isPresent()) {
            return refuse(
                    "NameTaken",
                    "an orphan names " + child.name() + " as its parent, and would be captured; choose another name");
        }
        for (String above : facts.positionOf(asAsked(null)).ancestors()) {
            Plan plan = planOf(facts.tree().get(above)).orElse(null);
            if (plan == null) {
                return unreadable(above);
            }
            ChildPolicy policy = ChildPolicy.of(plan).orElse(null);
            if (policy != null
                    && descendants.applyAsLong(above) >= policy.limits().max()) {
                return refuse(
                        CAP_REACHED,
                        "rule " + policy.rule() + " allows "
                                + Text.count(policy.limits().max(), "namespace") + " below " + above
                                + "; delete one first");
            }
        }
        return Optional.empty();
    }

    private Optional<Refusal> checkName() {
        String prefix = parentPolicy().flatMap(ChildPolicy::prefix).orElse("");
        return Prefixes.ownerOf(child, prefix, facts, this::prefixOf)
                .flatMap(owner -> refuse(
                        "NameTaken",
                        "names like " + child.name() + " belong to namespace " + owner + "; choose another name"));
    }

    private Optional<String> prefixOf(CachedNamespace namespace) {
        return planOf(namespace).flatMap(ChildPolicy::of).flatMap(ChildPolicy::prefix);
    }

    private Optional<Refusal> checkBirth() {
        Namespace requested = requested(null);
        Verdict verdict = admit(requested, null);
        boolean weaker = verdict instanceof Verdict.Admit admit
                && parentPlan()
                        .filter(parent -> !isWeaker(admit.applyTo(requested), parent.after()))
                        .isEmpty();
        return weaker ? refuse("Refused", weakerThan(child.parent())) : refusalOf(verdict);
    }

    private Optional<Plan> parentPlan() {
        return planOf(facts.tree().get(child.parent()));
    }

    private Optional<ChildPolicy> parentPolicy() {
        return parentPlan().flatMap(ChildPolicy::of);
    }

    /** Empty if the namespace or its parent could not be read in time, so that its policy is not known. */
    private Optional<Plan> planOf(@Nullable CachedNamespace namespace) {
        if (namespace == null) {
            return Optional.empty();
        }
        return plans.computeIfAbsent(
                namespace.name(),
                name -> resolver.plan(namespace, facts, TakeBack.NOTHING)
                        .filter(plan ->
                                plan.problems().stream().noneMatch(problem -> problem.reason() == Reason.UNREADABLE)));
    }

    private static Optional<Refusal> unreadable(String name) {
        return refuse(
                "Unreadable", "nsmith could not read namespace " + name + " in time to learn its limits; try again");
    }

    /** nsmith's own requests skip its webhook, so this stands in for it. */
    private Verdict admit(Namespace requested, @Nullable Namespace stored) {
        return stored == null
                ? creates.computeIfAbsent(requested, unused -> decide(requested, null))
                : decide(requested, stored);
    }

    private Verdict decide(Namespace requested, @Nullable Namespace stored) {
        boolean ours = List.of("", facts.settings().serviceAccountUser()).contains(child.creator());
        return Admission.decide(
                new NamespaceRequest(requested, stored, false, ours ? Settings.NAME : child.creator()).withGroups(null),
                facts.writtenBy(Facts.Writer.PERSON),
                TakeBack.EDITS,
                Hierarchy.asTenant(facts.tree(), resolver));
    }

    private Optional<Namespace> outcomeOf(Namespace requested, @Nullable Namespace stored) {
        return admit(requested, stored) instanceof Verdict.Admit admit
                ? Optional.of(admit.applyTo(requested))
                : Optional.empty();
    }

    /** A new child that would have less gets its parent's Pod Security labels, unless the ChildNamespace has its own. */
    private Namespace requested(@Nullable Namespace stored) {
        Namespace asked = asAsked(stored);
        Namespace parent = stored == null ? parentPlan().map(Plan::after).orElse(null) : null;
        Namespace outcome = parent == null ? null : outcomeOf(asked, null).orElse(null);
        if (parent == null || outcome == null || !isWeaker(outcome, parent)) {
            return asked;
        }
        Map<Key, String> keys = new HashMap<>(asked.keys());
        keys.putIfAbsent(PodSecurity.ENFORCE, parent.get(PodSecurity.ENFORCE));
        keys.computeIfAbsent(PodSecurity.VERSION, parent::get);
        return asked.withKeys(keys);
    }

    private static boolean isWeaker(Namespace namespace, Namespace parent) {
        return PodSecurity.of(namespace).isWeakerThan(PodSecurity.of(parent));
    }

    static String weakerThan(String parent) {
        return "with this name and these labels it would have a weaker Pod Security level than its parent " + parent
                + "; choose others, or ask an administrator";
    }

    private Namespace asAsked(@Nullable Namespace stored) {
        Namespace base = stored != null
                ? stored
                : Namespace.named(child.name(), Map.of(Keys.PARENT, child.parent()))
                        .withNameLabel();
        Map<Key, String> keys = new HashMap<>(base.keys());
        Map<Key, String> earlier = stored == null ? Map.of() : child.appliedKeys();
        earlier.forEach((key, value) -> {
            if (!child.keys().containsKey(key)) {
                keys.remove(key, value);
            }
        });
        child.keys().forEach((key, value) -> {
            if (!value.equals(earlier.get(key))) {
                keys.put(key, value);
            }
        });
        return base.withKeys(keys);
    }

    private static Optional<Refusal> refusalOf(Verdict verdict) {
        return verdict instanceof Verdict.Refuse refusal ? refuse("Refused", refusal.reason()) : Optional.empty();
    }

    private static Optional<Refusal> refuse(String reason, String message) {
        return Optional.of(new Refusal(reason, message));
    }
}
