package dev.nsmith.feature.hierarchy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.World;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Key;
import org.junit.jupiter.api.Test;

class DerivedKeysTest {
    private final World world =
            new World().store("corp", "@dana.hns.io/role=root").store("lab", "@dana.hns.io/role=root");

    @Test
    void aUsersLabelWithAnAncestorsNameStaysAndIsReportedUnlessItSaysTheSame() {
        Plan plan = world.store("app", "dana.hns.io/parent=corp", "corp=mine", "app=true")
                .reconcile("app");

        assertThat(plan.problems())
                .extracting(Problem::message)
                .containsExactly(
                        "label corp keeps its value \"mine\"; select this subtree by corp.tree.nsmith.dev/depth");
        world.store("app", "dana.hns.io/parent-").reconcile("app");
        assertThat(world.keys("app")).containsExactly("app=true", "corp=mine");
    }

    @Test
    void outsideATreeOnlyTreeLabelsAreOursToStrip() {
        assertThat(world.store("stranger", "@dana.hns.io/depth=3")
                        .reconcile("stranger")
                        .changes())
                .isEmpty();

        world.store("former", "@dana.hns.io/depth=1", "corp.tree.nsmith.dev/depth=1")
                .reconcile("former");
        assertThat(world.keys("former")).isEmpty();
    }

    @Test
    void ancestorLabelsThatHnsWroteGoWithAMove() {
        world.store("app", "dana.hns.io/parent=corp", "corp=true", "app=true", "@dana.hns.io/display-name=corp/app")
                .reconcile("app");

        world.store("app", "dana.hns.io/parent=lab").reconcile("app");

        assertThat(world.keys("app")).contains("lab=true", "app=true").doesNotContain("corp=true");
    }

    @Test
    void anOrphanIsReported() {
        assertThat(world.store("app", "dana.hns.io/parent=lost")
                        .reconcile("app")
                        .problems())
                .extracting(Problem::reason)
                .containsExactly(Reason.ORPHAN);
    }

    @Test
    void anInheritedLabelIsThereForTheRulesOwnPlaceholders() {
        world.rule(
                        "a",
                        "{selector: {}, inherit: {labels: [cost], annotations: [contact]}, labels: {bill: '${labels.cost}'}}")
                .store("corp", "cost=42", "@contact=ops");

        Plan plan = world.store("app", "dana.hns.io/parent=corp").reconcile("app");

        assertThat(world.keys("app")).contains("cost=42", "bill=42", "@contact=ops");
        assertThat(plan.trace().writes().get(Key.label("cost")))
                .extracting(Write::describe)
                .containsExactly("inherited by rule a");
    }
}
