package dev.nsmith.core.objects;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.PodHold;
import dev.nsmith.kube.model.CacheStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Whether all is in place for which a namespace's Pods are held.
 *
 * @param plan the one to carry out, which releases it if that is due
 * @param problems why it stays held
 * @param quietUntil a hold is usual until then, and not reported
 */
public record Readiness(Plan plan, List<Problem> problems, Optional<Instant> quietUntil) {
    private static final Duration USUAL = Duration.ofSeconds(10);

    public static Readiness of(Diff diff) {
        Plan plan = diff.plan();
        Instant created = plan.after().created();
        if (created == null || !plan.after().has(Keys.READY, "false")) {
            return new Readiness(plan, List.of(), Optional.empty());
        }
        List<Problem> problems = new ArrayList<>();
        for (PodHold hold : plan.trace().holds()) {
            List<String> lacks = new ArrayList<>();
            hold.skipped().forEach(what -> lacks.add(what + " is skipped here"));
            diff.desired().gaps().stream()
                    .filter(gap -> gap.getKey().equals(hold.owner()))
                    .forEach(gap -> lacks.add(gap.getValue()));
            Stream.concat(
                            hold.objects().stream(),
                            diff.desired().ownedBy(hold.owner()).map(DesiredObject::id))
                    .distinct()
                    .forEach(id -> lackOf(id, diff).ifPresent(lacks::add));
            if (!lacks.isEmpty()) {
                problems.add(held(hold.owner(), String.join(", and ", lacks)));
            }
        }
        Set<Owner> silent = new TreeSet<>(plan.managed().holders());
        plan.trace().holds().forEach(hold -> silent.remove(hold.owner()));
        // Another installation reports its own.
        silent.stream()
                .filter(owner -> owner.installation().equals(plan.facts().installation()))
                .forEach(owner -> problems.add(
                        held(owner, "the rule that holds them is absent or invalid, or cannot be judged here yet")));
        if (problems.isEmpty() && silent.isEmpty() && !plan.trace().holds().isEmpty()) {
            Plan released = Planner.plan(plan.input().provisioned(true), plan.facts(), plan.takeBack());
            return new Readiness(released, problems, Optional.empty());
        }
        Optional<Instant> quiet =
                Optional.of(created.plus(USUAL)).filter(plan.facts().now()::isBefore);
        return new Readiness(plan, quiet.isPresent() ? List.of() : problems, quiet);
    }

    public boolean releases() {
        return plan.input().provisioned();
    }

    /** Whichever rule's version of the object won. */
    private static Optional<String> lackOf(DesiredObject.Id id, Diff diff) {
        DesiredObject wanted = diff.desired().named(id).findAny().orElse(null);
        if (wanted == null) {
            return Optional.of(id + " is not known yet");
        }
        ProvisionedObject ours = diff.observed().inPlace(wanted).orElse(null);
        if (ours == null || diff.observed().cache(wanted.kind()).status() != CacheStatus.SYNCED) {
            return Optional.of(id + " is missing, changed or someone else's");
        }
        return ours.inForce() ? Optional.empty() : Optional.of(id + " has not been counted by the quota controller");
    }

    private static Problem held(Owner owner, String why) {
        return owner.problem(Reason.PODS_HELD, "Pods are held, because " + why);
    }
}
