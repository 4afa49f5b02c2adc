package dev.nsmith.feature.copies;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Needs;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.Desired.Kept;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectProblems;
import dev.nsmith.core.objects.Observed;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Chooses the copies that one namespace gets. */
final class Choice {
    /** Whoever may write in an ancestor chooses how much that shares. */
    private static final long MAX_SHARED = 4 << 20;

    /** Each also costs a write and a cached mark, however small it is. */
    private static final long LEAST_WEIGHT = MAX_SHARED / 256;

    /** A lower ancestor never takes the room of a higher one, and a binding comes after its Role. */
    private static final Comparator<Offer> ORDER = Comparator.<Offer, Boolean>comparing(
                    offer -> !offer.copy.fromAncestors() && offer.copy.kind().equals(Kind.ROLE_BINDING))
            .thenComparing(offer -> -offer.height)
            .thenComparing(offer -> -List.of(Kind.ROLE_BINDING, Kind.ROLE).indexOf(offer.copy.kind()))
            .thenComparing(offer -> offer.copy.kind())
            .thenComparing(offer -> offer.original.name());

    /** With {@code height} 1 for the parent's, and above every ancestor for one from a named namespace. A named object is highest. */
    private record Offer(Rule rule, Copy copy, Original original, int height) {
        DesiredObject.Id id() {
            return new DesiredObject.Id(copy.kind(), original.name());
        }

        Kept fromItsOrigin() {
            return new Kept(id(), original.namespace());
        }

        Kept unchanged() {
            return new Kept(id(), original.namespace(), original.digest().digest());
        }
    }

    private final Plan plan;
    private final Inventory inventory;
    private final Map<DesiredObject.Id, Offer> offers = new HashMap<>();
    private final List<Offer> unreadable = new ArrayList<>();
    private final Map<DesiredObject.Id, DesiredObject> objects = new LinkedHashMap<>();
    private final Set<Kept> kept = new HashSet<>();
    private final Set<ObjectAction> actions = new LinkedHashSet<>();

    /** What an administrator has named, which no ancestor's object may stand in for. */
    private final Set<DesiredObject.Id> reserved = new HashSet<>();

    private long room = MAX_SHARED;

    Choice(Plan plan, Inventory inventory) {
        this.plan = plan;
        this.inventory = inventory;
        plan.objects().forEach(object -> reserved.add(object.id()));
        reserved.addAll(plan.trace().keptObjects());
    }

    Desired desired() {
        plan.trace().matched().forEach(rule -> rule.get(Copy.FIELD).forEach(copy -> gather(rule, copy)));
        List<Offer> chosen = offers.values().stream()
                .filter(offer -> offer.copy.isOneObject() || !reserved.contains(offer.id()))
                .filter(offer -> !Kept.covers(kept, offer.id(), ""))
                .sorted(ORDER)
                .toList();
        unreadable.stream().filter(this::mightWin).sorted(ORDER).forEach(this::keepCopiesOf);
        chosen.forEach(this::take);
        for (Rule rule : plan.dormant()) {
            boolean rightsGo = plan.losesRightsOf(rule);
            rule.get(Copy.FIELD).stream()
                    .filter(copy -> DesiredObject.effectOf(copy.kind(), "any") == DesiredObject.Effect.GRANTS
                            && !(rightsGo && DesiredObject.givesRights(copy.kind())))
                    .flatMap(copy ->
                            keepWhileShared(rule, copy, plan.facts().settings().hasTrees()))
                    .filter(each -> !objects.containsKey(each.id()))
                    .forEach(kept::add);
        }
        List<Map.Entry<Owner, String>> gaps = new ArrayList<>();
        for (Rule rule : plan.trace().matched()) {
            rule.get(Copy.FIELD).stream()
                    .filter(this::isLacking)
                    .forEach(copy -> gaps.add(Map.entry(plan.facts().owner(rule), copy + " cannot be copied yet")));
        }
        return new Desired(List.copyOf(objects.values()), Set.of(), List.copyOf(actions), kept, Map.of(), gaps);
    }

    /** The namespaces from which an entry copies, nearest first. */
    private List<String> sourcesOf(Copy copy) {
        if (copy.fromAncestors()) {
            return plan.position().isMember() ? plan.position().ancestors() : List.of();
        }
        return copy.from().equals(plan.after().name()) && copy.id().name().equals(copy.name())
                ? List.of()
                : List.of(copy.from());
    }

    private void gather(Rule rule, Copy copy) {
        Owner owner = plan.facts().owner(rule);
        List<String> sources = sourcesOf(copy);
        if (copy.isOneObject()) {
            reserved.add(copy.id());
        } else if (copy.fromAncestors() && sources.isEmpty() && plan.after().declaredParent() != null) {
            keepWhileShared(rule, copy, plan.position().isOrphan()).forEach(kept::add);
        }
        if (sources.isEmpty()) {
            return;
        }
        Observed.Cache state = Observed.Cache.of(copy, inventory);
        Optional<Problem> obstacle =
                ObjectProblems.withName(new DesiredObject.Id(copy.kind(), copy.name()), copy.kind(), state, owner);
        if (obstacle.isPresent() || state.status() != CacheStatus.SYNCED) {
            kept.add(new Kept(copy.id(), ""));
            actions.add(ObjectProblems.reportOrWait(obstacle, owner, copy.kind(), state.status()));
            return;
        }
        if (copy.name().isEmpty()
                && state.resource() != null
                && !state.resource().names().isEmpty()) {
            report(
                    rule,
                    Reason.FORBIDDEN,
                    "RBAC lets nsmith see only the Secrets "
                            + new TreeSet<>(state.resource().names())
                            + ", so it cannot copy any other that is shared; give the entry a name, or allow all Secrets"
                            + ObjectProblems.setting("allowKinds", "--allow-kind secrets"));
        }
        if (copy.isOneObject() && inventory.in(copy, copy.from()).findAny().isEmpty()) {
            report(
                    rule,
                    Reason.SOURCE_MISSING,
                    "cannot copy " + copy + ": it is not there, or is itself a copy or a ServiceAccount's token");
        }
        offersOf(rule, copy, sources).forEach(offer -> {
            if (offer.original.targets().unreadable().isEmpty()) {
                offers.merge(offer.id(), offer, (earlier, later) -> earlier.height > later.height ? earlier : later);
            } else {
                unreadable.add(offer);
            }
        });
    }

    /** What those namespaces, nearest first, share with this one, or may share with it. */
    private Stream<Offer> offersOf(Rule rule, Copy copy, List<String> sources) {
        int named = copy.isOneObject() ? Integer.MAX_VALUE : Integer.MAX_VALUE - 1;
        return sources.stream()
                .flatMap(namespace -> inventory.in(copy, namespace))
                .filter(original -> original.targets().mayInclude(plan.after(), plan.position()))
                .map(original -> new Offer(
                        rule,
                        copy,
                        original,
                        copy.fromAncestors() ? sources.indexOf(original.namespace()) + 1 : named));
    }

    /**
     * For an orphan, and for a rule that no longer matches. Neither gets anything new. The copies stay, but a Secret only while a
     * declared ancestor still shares it, and rights only while those are unchanged too.
     */
    private Stream<Kept> keepWhileShared(Rule rule, Copy copy, boolean knowsAncestors) {
        boolean rights = DesiredObject.givesRights(copy.kind());
        if (!(rights || (copy.kind().equals(Kind.SECRET) && copy.fromAncestors()))
                || !knowsAncestors
                || inventory.status(copy) != CacheStatus.SYNCED) {
            return Stream.of(new Kept(copy.id(), ""));
        }
        return offersOf(rule, copy, copy.fromAncestors() ? plan.position().ancestors() : List.of(copy.from()))
                .map(rights ? Offer::unchanged : Offer::fromItsOrigin);
    }

    private boolean mightWin(Offer offer) {
        Offer winner = offers.get(offer.id());
        return !reserved.contains(offer.id()) && (winner == null || winner.height < offer.height);
    }

    /** Where it has no copy, a lower ancestor's object of that name goes on standing in. */
    private void keepCopiesOf(Offer offer) {
        Original source = offer.original;
        kept.add(offer.fromItsOrigin());
        report(
                offer.rule,
                Reason.NOT_COPIED,
                "the annotation " + source.targets().unreadable() + " of " + offer.id() + " in " + source.namespace()
                        + " cannot be read, so its copies stay as they are; correct it");
    }

    private void take(Offer offer) {
        long weight = !offer.copy.isOneObject() ? Math.max(LEAST_WEIGHT, offer.original.weight()) : 0;
        if (weight > room) {
            kept.add(DesiredObject.givesRights(offer.copy.kind()) ? offer.unchanged() : new Kept(offer.id(), ""));
            report(
                    offer.rule,
                    Reason.TOO_LARGE,
                    "what is shared with it is over the limit of 256 objects or 4 MiB, so some is not copied; share less");
            return;
        }
        room -= weight;
        DesiredObject.Id role = offer.original.role().orElse(null);
        if (role == null) {
            objects.put(offer.id(), copyOf(offer, List.of()));
            return;
        }

        // The name of a binding's Role must mean the same Role here, since its author may not hold another.
        String namespace = offer.original.namespace();
        Problem otherRole = plan.facts()
                .owner(offer.rule)
                .problem(
                        Reason.NOT_COPIED,
                        offer.id() + " is not copied, since " + role
                                + " here is no copy of the one that it binds; share both from one namespace");
        DesiredObject copiedRole = objects.get(role);
        if (copiedRole != null && copiedRole.origin().equals(namespace)) {
            objects.put(offer.id(), copyOf(offer, List.of(new Needs.Requirement(copiedRole, otherRole))));
        } else if (keeps(role, namespace)) {
            kept.add(offer.unchanged());
        } else {
            report(offer.rule, otherRole.reason(), otherRole.message());
        }
    }

    /** Whether the copy from that origin stays, be it only while it is unchanged. */
    private boolean keeps(DesiredObject.Id id, String origin) {
        return Kept.covers(kept, id, origin)
                || kept.stream()
                        .anyMatch(each -> each.id().equals(id) && each.origin().equals(origin));
    }

    private DesiredObject copyOf(Offer offer, List<Needs.Requirement> required) {
        Rule rule = offer.rule;
        Copy copy = offer.copy;
        Original original = offer.original;
        return new DesiredObject(
                copy.kind(),
                original.manifest(),
                plan.facts().owner(rule),
                rule.prune() ? DesiredObject.Upkeep.REPAIR_AND_PRUNE : DesiredObject.Upkeep.REPAIR,
                // A tenant above must not get to replace what someone keeps here.
                (rule.get(Spec.ADOPT) || copy.locked()) && !copy.fromAncestors(),
                new Needs(
                        List.of(),
                        required,
                        new Needs.Predecessor(
                                HncSelectors.INHERITED_FROM,
                                original.namespace(),
                                (key, value) -> CopyManifest.drops(copy, key, value))),
                new DesiredObject.Content(
                        original.digest(),
                        copy.sourceOf(original.name()),
                        original.whole() ? null : source -> CopyManifest.of(copy, source)),
                Map.of());
    }

    private boolean isLacking(Copy copy) {
        DesiredObject.Id id = copy.id();
        if (!copy.isOneObject()) {
            return kept.stream().anyMatch(each -> each.id().kind().equals(id.kind()));
        }
        return !objects.containsKey(id)
                && !sourcesOf(copy).isEmpty()
                && plan.objects().stream().noneMatch(object -> object.id().equals(id));
    }

    private void report(Rule rule, Reason reason, String message) {
        actions.add(ObjectProblems.report(plan.facts().owner(rule), reason, message));
    }
}
