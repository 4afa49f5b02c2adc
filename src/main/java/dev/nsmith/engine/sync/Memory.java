package dev.nsmith.engine.sync;

import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.Guess;
import dev.nsmith.core.objects.Mark;
import dev.nsmith.core.objects.ProvisionedObject;
import dev.nsmith.core.objects.Pruning;
import dev.nsmith.core.objects.Release;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.kube.model.Kind;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All that is remembered of one namespace from one sync to the next. None of it outlives the process or the Lease. */
public final class Memory {
    /** Between two looks. Anyone in the namespace can make and delete objects with a mark. */
    private static final int MAX_UNWANTED = 200;

    /** A patch that is on its way. With {@code isFinal}, planning its result again would tell nothing new. */
    public record Expected(Namespace after, boolean isFinal) {}

    public final Progress progress = new Progress();
    public volatile @Nullable Findings findings;
    public volatile @Nullable Expected expected;

    /** The rules of the last look at its keys. */
    public volatile @Nullable RuleSet plannedWith;

    /** When someone else last changed its keys. */
    public volatile Instant touchedAt = Instant.MIN;

    /** For each rule that it has left, the end of the grace period. That is {@code Instant.MIN} if no edit was the cause. */
    public volatile Map<String, Instant> departures = Map.of();

    /** Those of them that count towards a pause. */
    public volatile List<String> countedAsLeft = List.of();

    /** When the watch first showed it, until its objects have had their first sync. */
    public volatile Instant appearedAt = Instant.MIN;

    private volatile boolean untroubled = true;

    volatile Release release = Release.NOT_YET;

    /** Whether the last change of its record was refused. */
    volatile boolean unrecorded;

    /** How many stored forms were known at the last look at its keys. */
    volatile int formsKnown;

    volatile Set<Dependency> dependencies = Set.of();
    private @Nullable Pruning pruning;

    /** The objects that have left the cache, by which one that was stripped of its mark is still known as ours. */
    private Map<DesiredObject.Id, ProvisionedObject> former = Map.of();

    private List<String> wantedNames = List.of();

    Guess guess(Instant rulesChangedAt, Instant now) {
        if (!untroubled) {
            return Guess.NOTHING;
        }

        return appearedAt.isAfter(rulesChangedAt) && appearedAt.plusSeconds(1).isAfter(now)
                ? Guess.NAMESPACE_EMPTY
                : Guess.COPIES_UNCHANGED;
    }

    void provisioned(boolean withoutTrouble) {
        appearedAt = Instant.MIN;
        untroubled = withoutTrouble;
    }

    synchronized Pruning prune(Diff diff, Instant rulesChangedAt) {
        pruning = Pruning.of(pruning, diff, rulesChangedAt);
        return pruning;
    }

    /** No flood of forged marks crowds out the former mark of one of these. */
    synchronized void want(List<DesiredObject> objects) {
        wantedNames =
                List.copyOf(objects.stream().map(object -> object.id().name()).toList());
    }

    synchronized void addFormer(Kind kind, ProvisionedObject gone) {
        if (former.size() < MAX_UNWANTED || wantedNames.contains(gone.name())) {
            former = new HashMap<>(former);
            former.put(new DesiredObject.Id(kind, gone.name()), gone);
        }
    }

    /** By UID. */
    synchronized Map<String, Mark> formerMarks() {
        return former.values().stream()
                .collect(Collectors.toMap(ProvisionedObject::uid, ProvisionedObject::mark, (first, twin) -> first));
    }

    synchronized void forgetFormer(Set<String> uids) {
        former = Map.copyOf(former.entrySet().stream()
                .filter(each -> !uids.contains(each.getValue().uid()))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
