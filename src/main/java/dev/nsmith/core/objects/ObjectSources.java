package dev.nsmith.core.objects;

import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Settings;
import java.util.List;

/** The features that are on, and then the rules' own resources. */
public final class ObjectSources {
    private ObjectSources() {}

    public static List<ObjectSource> features(Settings settings) {
        return settings.each(ObjectSource.class);
    }

    public static Desired desired(Plan plan, Inventory inventory) {
        Desired all = Desired.NOTHING;
        for (ObjectSource feature : features(plan.facts().settings())) {
            all = all.and(feature.desired(plan, inventory));
        }
        return all.and(Desired.of(plan.objects()));
    }

    /** For when there is no cluster, and so every input is among the plan's facts. */
    public static Desired offline(Plan plan, PlannedObjects planned) {
        return desired(plan, planned.over(plan.facts().inventory()));
    }

    /** The same, with every wanted object as one to create, unless a base has made it. */
    public static Diff diffOffline(Plan plan, PlannedObjects planned) {
        Desired desired = offline(plan, planned);
        return new Diff(
                plan,
                desired,
                planned.assumeBase(Observed.nothing(desired), plan.after().name()));
    }

    public static Problem reword(Plan plan, Owner owner, Problem problem) {
        return features(plan.facts().settings()).stream()
                .reduce(problem, (worded, feature) -> feature.reword(owner, worded), (first, last) -> last);
    }
}
