package dev.nsmith.core.objects;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Departure;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * When each unwanted object of one namespace goes. After a rule's edit or a source's deletion it waits, so that the slip
 * can be undone. A change of the namespace itself acts at once, and so does the loss of a source that gave rights. What a new leader cannot tell apart waits.
 */
public record Pruning(Situation situation, Instant movedAt, Map<DesiredObject.Id, Instant> due) {
    /** What a namespace's objects follow from, with a hash of its users' own keys. */
    public record Situation(RuleSet rules, int usersKeys, List<String> ancestors, boolean recordsKinds) {}

    /** Why an object may have become unwanted. */
    public enum Cause {
        RULE_OR_NAMESPACE,
        SOURCE_GONE,
        /** As {@code SOURCE_GONE}, for an object that gives rights, or after a move that we did not watch. */
        RIGHTS_WITHDRAWN
    }

    /** The last decision is null at a first look. */
    public static Pruning of(@Nullable Pruning last, Diff diff, Instant rulesChangedAt) {
        Plan plan = diff.plan();
        Map<DesiredObject.Id, Cause> unwanted = new HashMap<>();
        diff.unwanted().forEach((id, owner) -> {
            // A rule that is deleted, or no longer matches, has had its wait by the time that it releases anything.
            if (owner.isRule()
                    && plan.facts().rules().isValid(owner.name())
                    && plan.releases().test(owner)
                    && !plan.trace().keptObjects().contains(id)
                    && plan.trace().left().stream()
                            .noneMatch(rule -> rule.name().equals(owner.name()))) {
                Cause cause = causeOf(id, owner, diff);
                unwanted.put(id, cause == Cause.SOURCE_GONE && plan.showsMove() ? Cause.RIGHTS_WITHDRAWN : cause);
            } else if (!DesiredObject.givesRights(id.kind())
                    && diff.observed().ours(id).anyMatch(ours -> plan.releasesEarly(owner, id.kind(), ours.origin()))) {
                unwanted.put(id, plan.showsMove() ? Cause.RIGHTS_WITHDRAWN : Cause.SOURCE_GONE);
            }
        });
        // Where nsmith had made nothing, an object with its mark came from elsewhere, as from a backup.
        boolean firstLook = last == null
                || (!last.situation.recordsKinds
                        && last.due.isEmpty()
                        && diff.desired().unwanted().isEmpty());
        return decide(
                firstLook ? null : last,
                new Situation(
                        plan.facts().rules(),
                        usersKeys(plan),
                        plan.position().ancestors(),
                        !plan.managed().kinds().isEmpty()),
                unwanted,
                rulesChangedAt,
                plan.facts().now(),
                plan.takeBack().grace());
    }

    static Pruning decide(
            @Nullable Pruning last,
            Situation situation,
            Map<DesiredObject.Id, Cause> unwanted,
            Instant rulesChangedAt,
            Instant now,
            Duration grace) {
        boolean moved = last != null && !last.situation.ancestors.equals(situation.ancestors);
        Instant movedAt = moved ? now : last == null ? Instant.MIN : last.movedAt;
        // An edit or a move can also arrive a moment later, through a key that a parent passes down.
        boolean itsOwnDoing = last != null
                && last.situation.rules.equals(situation.rules)
                && (movedAt.isAfter(rulesChangedAt)
                        || last.situation.usersKeys != situation.usersKeys
                        || rulesChangedAt.plus(grace).isBefore(now));
        Instant later = now.plus(grace);
        Map<DesiredObject.Id, Instant> known = last == null ? Map.of() : last.due;
        Map<DesiredObject.Id, Instant> due = new HashMap<>();
        unwanted.forEach((id, cause) -> due.put(
                id,
                switch (cause) {
                    case RIGHTS_WITHDRAWN -> now;
                    case SOURCE_GONE -> moved ? now : known.getOrDefault(id, later);
                    case RULE_OR_NAMESPACE -> known.getOrDefault(id, itsOwnDoing ? now : later);
                }));
        return new Pruning(situation, movedAt, Map.copyOf(due));
    }

    /** Those that are not due yet. */
    public Map<DesiredObject.Id, Instant> waiting(Instant now) {
        Map<DesiredObject.Id, Instant> waiting = new HashMap<>(due);
        waiting.values().removeIf(time -> !time.isAfter(now));
        return waiting;
    }

    /** One for each rule, with what goes and when. */
    public List<Problem> problems(Diff diff) {
        Map<DesiredObject.Id, Instant> waiting = waiting(diff.plan().facts().now());
        Map<Owner, List<DesiredObject.Id>> byOwner = waiting.keySet().stream()
                .collect(Collectors.groupingBy(
                        id -> requireNonNull(diff.unwanted().get(id))));
        List<Problem> problems = new ArrayList<>();
        byOwner.forEach((owner, ids) -> {
            String what = ids.stream().map(id -> describe(id, diff)).sorted().collect(Collectors.joining(", "));
            Instant first = Collections.min(ids.stream().map(waiting::get).toList());
            boolean lostSource = ids.stream().anyMatch(id -> causeOf(id, owner, diff) == Cause.SOURCE_GONE);
            String remedy = "; undo the rule's edit" + (lostSource ? ", or put the source back," : "");
            problems.add(pending(owner, what, first, remedy, diff.plan()));
        });
        return problems;
    }

    /** One for each rule that no longer matches, and keeps what it added for now. */
    public static List<Problem> ofLingering(Diff diff) {
        Plan plan = diff.plan();
        List<Problem> problems = new ArrayList<>();
        for (Rule rule : plan.lingering()) {
            Owner owner = plan.facts().owner(rule);
            Departure departure = plan.departureFrom(rule);
            String remedy = ", unless its maxTakeBack pauses that; undo the rule's edit";
            problems.add(departure
                    .pause(rule)
                    .orElseGet(() -> pending(owner, addedBy(owner, diff), departure.due(), remedy, plan)));
        }
        return problems;
    }

    private static String addedBy(Owner owner, Diff diff) {
        Stream<String> objects = diff.unwanted().entrySet().stream()
                .filter(object -> object.getValue().equals(owner))
                .map(object -> describe(object.getKey(), diff));
        Stream<String> keys = diff.plan().managed().claims().entrySet().stream()
                .filter(claim -> claim.getValue().owner().equals(owner))
                .map(claim -> claim.getKey().toString());
        String all = Stream.concat(objects.sorted(), keys.sorted()).collect(Collectors.joining(", "));
        return all.isEmpty() ? "what it added" : all;
    }

    private static Problem pending(Owner owner, String what, Instant due, String remedy, Plan plan) {
        return owner.problem(
                Reason.PRUNE_PENDING,
                plan.takeBack().grace().equals(TakeBack.UNTIL_THE_LEADER_ACTS) || due.equals(Instant.MAX)
                        ? what
                                + " is left to the leader, which first waits for the grace period; --prune takes it back now"
                        : what + " will be taken back at " + due.truncatedTo(ChronoUnit.SECONDS) + remedy
                                + " before then to keep that");
    }

    private static String describe(DesiredObject.Id id, Diff diff) {
        return diff.isOthers(id) ? "what it added to " + id : id.toString();
    }

    /** An object of a kind that its rule still makes from sources has lost its source, which may be about to return. */
    private static Cause causeOf(DesiredObject.Id id, Owner owner, Diff diff) {
        boolean fromSource = diff.plan().trace().matched().stream()
                .filter(rule -> rule.name().equals(owner.name()))
                .anyMatch(rule -> diff.plan().facts().settings().makesFromSources(rule, id.kind()));
        if (!fromSource) {
            return Cause.RULE_OR_NAMESPACE;
        }
        return DesiredObject.givesRights(id.kind())
                        && diff.observed().ours(id).anyMatch(ours -> ours.mark().hasOrigin())
                ? Cause.RIGHTS_WITHDRAWN
                : Cause.SOURCE_GONE;
    }

    /** What nsmith sets without recording it looks like the users' own, and is left out. */
    private static int usersKeys(Plan plan) {
        RuleSet rules = plan.facts().rules();
        return plan.trace().own().entrySet().stream()
                .filter(key -> !rules.changesUnrecorded(key.getKey())
                        && !key.getKey().equals(Keys.READY)
                        && plan.facts().settings().features().stream()
                                .noneMatch(feature -> feature.derives(key.getKey(), key.getValue(), rules)))
                .mapToInt(Map.Entry::hashCode)
                .sum();
    }
}
