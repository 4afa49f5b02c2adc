package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.OwnedKind;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.rules.Exemption;
import dev.nsmith.core.rules.Expression;
import dev.nsmith.core.rules.Match;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.Placeholder;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.core.rules.Template;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies each matching rule in turn. The fields of {@link Spec} have their effect here. */
final class RulesStep {
    private final Draft draft;
    private final PlanInput input;
    private final Position position;
    private final Facts facts;
    private final Managed stored;
    private final Set<String> recorded;
    private final TakeBack takeBack;

    private final List<Owner> turns = new ArrayList<>();
    private final Map<String, Match.Mismatch> mismatches = new HashMap<>();
    private final Map<DesiredObject.Id, DesiredObject> objects = new LinkedHashMap<>();
    private final List<Rule> unselected = new ArrayList<>();
    private final List<Rule> left = new ArrayList<>(0);
    private final List<Unmet> unmet = new ArrayList<>(0);

    private final Set<String> askedCreator = new HashSet<>();
    /** The keys whose value the rule whose turn it is could not work out, each with what was reported. */
    private final Map<Key, Problem> skipped = new HashMap<>(0);

    /** The record is that of the first pass, since what a pass has only just set is not taken back. */
    RulesStep(Draft draft, Managed stored, TakeBack takeBack) {
        this.stored = stored;
        this.recorded = stored.owners().stream().map(Owner::name).collect(Collectors.toSet());
        this.takeBack = takeBack;
        this.draft = draft;
        this.input = draft.input();
        this.position = draft.position();
        this.facts = draft.facts();
    }

    /**
     * Gives each rule its turn.
     *
     * @param silent recorded rules that are now absent or invalid; in its old turn, each sets again what it had set
     * @param suspended rules that would never settle
     */
    void apply(List<Owner> silent, Set<String> suspended) {
        Managed record = input.record().managed();
        if (silent.size() > 1) {
            silent.sort(Comparator.comparingInt(record::priorityOf).thenComparing(Owner::name));
        }
        Deque<Owner> waiting = new ArrayDeque<>(silent);
        for (Rule rule : facts.rules().rules()) {
            while (!waiting.isEmpty()
                    && rule.follows(
                            record.priorityOf(waiting.getFirst()),
                            waiting.getFirst().name())) {
                keep(waiting.removeFirst());
            }
            Match.Mismatch mismatch =
                    suspended.contains(rule.name()) ? undecided(rule, "it is suspended here") : mismatch(rule);
            if (mismatch == null) {
                draft.matched().add(rule);
                turns.add(facts.owner(rule));
                apply(rule, new Placeholders(rule, draft));
            } else {
                mismatches.put(rule.name(), mismatch);
                leave(rule);
            }
        }
        waiting.forEach(this::keep);
        unselected.forEach(this::explainOrder);
        for (DesiredObject object : objects.values()) {
            if (object.isTakenBack()) {
                draft.kinds()
                        .add(new OwnedKind(
                                object.owner(), object.kind(), object.id().name()));
            }
        }
    }

    /** Until it gives up what it added, a rule that no longer matches keeps its turn, as an absent one does. */
    private void leave(Rule rule) {
        if (recorded.contains(rule.name())
                && hasWork(rule)
                && !draft.undecided().contains(facts.owner(rule))) {
            left.add(rule);
            if (!takeBack.departureFrom(rule, mismatches.get(rule.name())).takesAll(facts.now())) {
                keep(facts.owner(rule));
                keepLevels(facts.owner(rule));
            }
        } else if (askedCreator.contains(rule.name())
                && input.record().managed().creator() == null) {
            // If its objects are here though the record does not say so, the record was lost, and the creator with it.
            draft.doubts.add(new Doubt(facts.owner(rule), null, ""));
        }
    }

    /** While a rule keeps what it added, no request may lift a Pod Security level of it. */
    private void keepLevels(Owner owner) {
        stored.claims().forEach((key, claim) -> {
            if (claim.owner().equals(owner)
                    && !claim.isDefault()
                    && input.edited().contains(key)) {
                lastGood(owner, key, true)
                        .ifPresent(value -> draft.write(key, new Write(Write.Cause.ENFORCED, owner, value, true)));
            }
        });
    }

    /** A claim on storage stays in the record for as long as it is retained, which is no work. */
    private boolean hasWork(Rule rule) {
        Owner owner = facts.owner(rule);
        return stored.claims().values().stream().anyMatch(claim -> claim.owner().equals(owner))
                || stored.holders().contains(owner)
                || stored.kinds().stream()
                        .anyMatch(owned -> owned.owner().equals(owner)
                                && (!DesiredObject.holdsData(owned.kind())
                                        || rule.resources().stream()
                                                .anyMatch(template ->
                                                        template.kind().equals(owned.kind())
                                                                && template.manifest()
                                                                        .at("/metadata/annotations")
                                                                        .has(DesiredObject.PRUNE))));
    }

    /** Tells of a rule that would match, were it not for a label that is set only after its turn. */
    private void explainOrder(Rule rule) {
        if (rule.match().labelMismatch(draft.values()) != null) {
            return;
        }
        for (Key label : rule.match().requiredLabels()) {
            Write write = draft.lastWrite(label);
            if (write != null
                    && write.owner().isRule()
                    && !rule.follows(
                            facts.rules().priorityOf(write.owner().name()),
                            write.owner().name())
                    && facts.rules().isValid(write.owner().name())
                    && !write.owner().equals(facts.owner(rule))) {
                String why = RuleLint.setLater(label, write.owner().name());
                mismatches.put(rule.name(), () -> why);
                draft.report(new Problem(Reason.LABEL_SET_LATER, rule.name(), "does not match: " + why));
            }
        }
    }

    /** Call it once every step has run, since requirements judge the result. */
    Trace trace() {
        List<Placeholders> requiring = new ArrayList<>(0);
        for (Rule rule : draft.matched()) {
            if (rule.find(Spec.REQUIRE).isPresent()) {
                requiring.add(new Placeholders(rule, draft));
            }
        }
        requiring.forEach(place -> unmet.addAll(Unmet.in(place)));
        for (Unmet each : unmet) {
            draft.report(each.toProblem());
        }
        return new Trace(
                draft.own(),
                draft.writes(),
                mismatches,
                draft.undecided(),
                draft.keptObjects(),
                draft.doubts,
                left,
                turns,
                askedCreator,
                unmet,
                requiring,
                List.copyOf(draft.evaluations.values()),
                draft.holds(),
                draft.matched(),
                draft.kinds(),
                draft.notes(),
                Set.of());
    }

    List<DesiredObject> objects() {
        return List.copyOf(objects.values());
    }

    private Match.@Nullable Mismatch mismatch(Rule rule) {
        Namespace namespace = input.namespace();
        Match match = rule.match();
        if (namespace.terminating()) {
            return undecided(rule, "the namespace is terminating");
        }

        Match.Mismatch identity =
                match.identityMismatch(namespace.name(), Objects.requireNonNullElse(namespace.created(), facts.now()));
        if (identity != null) {
            return identity;
        }
        if (match.needsCreator()) {
            askedCreator.add(rule.name());
            Match.Mismatch creator =
                    match.creatorMismatch(input.record().managed().creator());
            if (creator != null) {
                return creator;
            }
        }
        Match.Mismatch labels = match.labelMismatch(draft.values());
        if (labels != null) {
            unselected.add(rule);
        }
        Exemption exemption = Exemption.among(rule.get(Spec.EXCEPTIONS), namespace.name(), facts.now());
        if (exemption != null && (labels == null || position.isOrphan())) {
            return exemption;
        }
        Match.Mismatch mismatch = labels != null
                ? labels
                : rule.find(Spec.WHEN).map(when -> mismatch(rule, when)).orElse(null);
        // An orphan lacks its tree labels only for now.
        if (mismatch != null && position.isOrphan() && !draft.undecided().contains(facts.owner(rule))) {
            keep(facts.owner(rule));
        }
        return mismatch;
    }

    private Match.@Nullable Mismatch mismatch(Rule rule, Expression when) {
        if (when.variables().contains("user")) {
            askedCreator.add(rule.name());
        }
        Evaluation run = new Placeholders(rule, draft).evaluate(when, false);
        if (!run.outcome().hasFailed()) {
            return run.outcome().isTrue() ? null : () -> "when is false: " + when;
        }
        String why =
                "when failed, so the namespace stays as it is: " + run.outcome().error();
        if (run.outcome().error().equals(Expression.TOO_COSTLY)) {
            // Otherwise a tenant could pad their way past the rule.
            unmet.add(new Unmet(
                    rule.name(),
                    "when",
                    null,
                    "its when is over the limit of cost here; remove some labels or annotations",
                    ""));
        } else {
            draft.report(new Problem(run.reason(), rule.name(), why));
        }
        Match.Mismatch undecided = undecided(rule, why);
        keepLevels(facts.owner(rule));
        return undecided;
    }

    private Match.Mismatch undecided(Rule rule, String why) {
        keep(facts.owner(rule));
        return () -> why;
    }

    private void keep(Owner owner) {
        draft.keep(owner);
        turns.add(owner);
    }

    /** Labels come first, so that the rule's annotations and objects can refer to them. */
    private void apply(Rule rule, Placeholders placeholders) {
        Owner owner = facts.owner(rule);
        skipped.clear();
        if (position.place() == Position.Place.OUTSIDE
                && facts.settings().hasTrees()
                && !input.frozen().contains(Keys.PARENT)) {
            rule.find(Spec.PARENT).ifPresent(parent -> offerParent(rule, parent, placeholders));
        }
        for (Key.Section section : Key.Section.ALL) {
            for (Map.Entry<Key, Template> entry : rule.get(Spec.DEFAULTS).entrySet()) {
                if (entry.getKey().section() == section) {
                    setDefault(rule, entry.getKey(), entry.getValue(), placeholders);
                }
            }
            for (Key key : rule.get(Spec.INHERIT)) {
                if (key.section() == section) {
                    inherit(rule, key, placeholders);
                }
            }
            rule.enforced(section)
                    .forEach((key, template) -> render(rule, key, template, placeholders)
                            .or(() -> lastGood(owner, key, false))
                            .ifPresent(value ->
                                    draft.write(key, new Write(Write.Cause.ENFORCED, owner, value, rule.prune()))));
        }

        remove(rule);
        PodHold hold = new PodHold(owner, new ArrayList<>(), new ArrayList<>(), false);
        for (ObjectTemplate template : rule.resources()) {
            DesiredObject object =
                    RuleObjects.render(template, owner, placeholders).orElse(null);
            if (object == null) {
                hold.skipped().add(template.describe());
            } else {
                objects.put(object.id(), object);
                hold.objects().add(object.id());
            }
        }
        if (rule.get(Spec.HOLD_PODS)) {
            draft.holds().add(hold);
        }
        facts.settings().known().forEach(feature -> feature.inTurn(placeholders));
        if (rule.get(Spec.PROTECT)) {
            // Recorded even under prune: false, like a lock, since no tenant could remove it.
            draft.write(Keys.PROTECTED, new Write(Write.Cause.ENFORCED, owner, "true", true));
        }
    }

    /** It follows the rule's other keys, so that one rule can rename a key. That key stays until its copy is made. */
    private void remove(Rule rule) {
        for (Key key : rule.get(Spec.REMOVE)) {
            String value = draft.values().get(key);
            // A key that only another rule has set cannot be lost, since that rule sets it again.
            boolean isUsers = value != null && draft.own().containsKey(key);
            List<Key> copies = isUsers ? new Reads(rule, draft.evaluations.values()).madeFrom(key) : List.of();
            Problem failure = copies.stream()
                    .map(skipped::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            if (failure != null) {
                // Otherwise a tenant could keep a banned key by spoiling its copy.
                unmet.add(new Unmet(
                        rule.name(), "remove " + key, value, key + " cannot be renamed: " + failure.message(), ""));
            } else if (copies.stream().noneMatch(input.frozen()::contains)) {
                draft.write(key, new Write(Write.Cause.REMOVED, facts.owner(rule), null, false));
            }
        }
    }

    /** Only {@link DefaultParent} lets this take effect. */
    private void offerParent(Rule rule, Template template, Placeholders placeholders) {
        if (draft.own().containsKey(Keys.PARENT)
                || Position.ROOT_ROLE.equals(draft.own().get(Keys.ROLE))) {
            return;
        }
        String parent = render(rule, Keys.PARENT, template, placeholders)
                .filter(name -> !name.equals(input.namespace().name()))
                .orElse(null);
        if (parent != null && Syntax.isNamespaceName(parent)) {
            draft.write(Keys.PARENT, new Write(Write.Cause.DEFAULT, facts.owner(rule), parent, rule.prune()));
        } else if (!template.placeholders().isEmpty()) {
            // A spoilt value must not take it out of its tree, and so out of that tree's budget.
            draft.keep(facts.owner(rule), Keys.PARENT);
        }
    }

    /** A default yields to everything but an earlier default. */
    private void setDefault(Rule rule, Key key, Template template, Placeholders placeholders) {
        Write last = draft.lastWrite(key);
        if (last == null && draft.values().containsKey(key)) {
            return;
        }
        Optional<String> rendered = render(rule, key, template, placeholders);
        if (rendered.isEmpty()
                && last == null
                && PodSecurity.restricts(key, input.namespace().get(key))) {
            draft.keep(facts.owner(rule), key);
        }
        rendered.filter(value -> draft.isFreeFor(key, value) || (last != null && last.cause() == Write.Cause.DEFAULT))
                .ifPresent(value ->
                        draft.write(key, new Write(Write.Cause.DEFAULT, facts.owner(rule), value, rule.prune())));
    }

    /** The stored Pod Security label, which a rule goes on enforcing while it has no better one and no other rule gives one. */
    private Optional<String> lastGood(Owner owner, Key key, boolean lingers) {
        Write last = draft.lastWrite(key);

        if (!PodSecurity.restricts(key, "")
                || (last != null && !last.owner().equals(owner) && last.cause() != Write.Cause.DEFAULT && !lingers)) {
            return Optional.empty();
        }
        // The input has lost a claim whose label the request changes.
        Claim claim = input.record().asStored(input.namespace().name()).claims().get(key);
        String stored = claim != null && claim.owner().equals(owner)
                ? claim.value()
                : (input.edited().contains(key) ? input.ownBefore() : draft.own()).get(key);
        return Optional.ofNullable(stored)
                .filter(value -> PodSecurity.restricts(key, value)

                        // A rule that lingers would lose its claim to a stricter value, and the next request could then
                        // lift that.
                        && !(!lingers
                                && input.edited().contains(key)
                                && PodSecurity.tightens(value, draft.own().get(key)))
                        && Syntax.podSecurityFault(key, value).isEmpty());
    }

    private void inherit(Rule rule, Key entry, Placeholders placeholders) {
        Owner owner = facts.owner(rule);
        Namespace parent = placeholders.parent().orElse(null);
        if (parent == null && placeholders.areParentsKeysUnknown()) {
            coveredBy(entry, input.record().managed().claims().keySet()).forEach(key -> draft.keep(owner, key));
        } else if (parent != null) {
            coveredBy(entry, parent.keys().keySet())
                    .filter(key -> !rule.get(Spec.REMOVE).contains(key))
                    .forEach(key -> checked(rule, key, requireNonNull(parent.get(key)))
                            .ifPresent(value ->
                                    draft.write(key, new Write(Write.Cause.INHERITED, owner, value, rule.prune()))));
        }
    }

    private static Stream<Key> coveredBy(Key entry, Set<Key> keys) {
        return entry.name().endsWith("*")
                ? keys.stream().filter(key -> Rule.covers(entry, key)).sorted()
                : Stream.of(entry).filter(keys::contains);
    }

    private Optional<String> render(Rule rule, Key key, Template template, Placeholders placeholders) {
        Placeholder gap = placeholders.gapIn(template.placeholders()).orElse(null);
        if (gap != null) {
            skipped.put(key, placeholders.skip(key.toString(), gap));
            if (placeholders.isUnknown(gap)) {
                draft.keep(facts.owner(rule), key);
            }
            return Optional.empty();
        }
        // The parser has checked values without placeholders.
        return template.placeholders().isEmpty()
                ? Optional.of(template.literals().get(0))
                : checked(rule, key, template.render(placeholders::valueOf));
    }

    /** A value that the API server refuses would fail every write of the namespace. */
    private Optional<String> checked(Rule rule, Key key, String value) {
        Optional<String> fault = key.isLabel() && !Syntax.isLabelValue(value)
                ? Optional.of(Text.quote(value) + " is not a valid label value")
                : Syntax.podSecurityFault(key, value);
        fault.ifPresent(why -> {
            Problem problem = new Problem(Reason.INVALID_VALUE, rule.name(), "skipped " + key + ": " + why);
            draft.report(problem);
            skipped.put(key, problem);
        });
        return fault.isEmpty() ? Optional.of(value) : Optional.empty();
    }
}
