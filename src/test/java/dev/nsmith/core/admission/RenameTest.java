package dev.nsmith.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.World;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules that make a value from a key which is removed. */
class RenameTest {
    private static final String PSA = "pod-security.kubernetes.io/enforce";
    private static final String REMOVE = "remove: {labels: [old]}";
    private static final List<String> COPIES = List.of(
            "selector: {}, labels: {new: '${labels.old}'}",
            "selector: {}, defaults: {labels: {new: '${labels.old}'}}",
            "when: 'has(labels.old)', labels: {new: '${labels.old}'}",
            "when: 'has(labels.old) && !has(labels.new)', labels: {new: '${labels.old}'}",
            "selector: {}, labels: {new: '${labels.old.lowerAscii()}'}",
            "selector: {}, labels: {new: \"${labels[?'old'].orValue(labels[?'new'].orValue('none'))}\"}",
            "selector: {}, lookup: {key: '${labels.old}', rows: {pay: {v: pay}}}, labels: {new: '${row.v}'}",
            "selector: {}, lookup: {key: '${labels.old}', rows: {pay: {v: PAY}}}, labels: {new: '${row.v.lowerAscii()}'}");

    private final World world = new World();
    private final Sender tenant = new Sender(world, "alice", access -> false);

    @ParameterizedTest
    @FieldSource("COPIES")
    void oneRuleRenamesAKeyInARequest(String copy) {
        world.rule("a", "{%s, %s}".formatted(copy, REMOVE));

        assertThat(Change.summary(send("old=pay").changes())).matches("set label new=pay \\(.*rule a\\), removed.*");

        assertIsTheUsersOwn("new=pay");
    }

    @ParameterizedTest
    @FieldSource("COPIES")
    void oneRuleRenamesAStoredKey(String copy) {
        world.store("ns", "old=pay").rule("a", "{%s, %s}".formatted(copy, REMOVE));

        world.reconcile("ns");

        assertIsTheUsersOwn("new=pay");
    }

    @ParameterizedTest
    @FieldSource("COPIES")
    void theSourceCanBeRemovedLongAfterItWasCopied(String copy) {
        world.store("ns", "old=pay").rule("a", "{%s}".formatted(copy)).reconcile("ns");

        assertThat(world.rule("a", "{%s, %s}".formatted(copy, REMOVE))
                        .reconcile("ns")
                        .trace()
                        .left())
                .isEmpty();

        assertIsTheUsersOwn("new=pay");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aRemovalByAnotherRuleRevokesTheCopy(int priority) {
        world.rule("a", "{selector: {}, defaults: {labels: {%s: restricted}}}".formatted(PSA))
                .rule("b", "{when: 'has(labels.old)', labels: {%s: '${labels.old}'}}".formatted(PSA))
                .rule("c", "{priority: %d, selector: {matchLabels: {env: prod}}, %s}".formatted(priority, REMOVE));
        send("old=privileged");
        assertThat(world.keys("ns")).contains(PSA + "=privileged");

        send("env=prod");

        assertThat(world.keys("ns")).containsExactly("env=prod", PSA + "=restricted");
    }

    @Test
    void aRuleThatRemovesWhatItMatchesOnLeavesItsKeys() {
        world.rule(
                "a", "{when: \"labels[?'old'].orValue('') == 'pay'\", labels: {new: payments}, %s}".formatted(REMOVE));

        send("old=pay");

        assertIsTheUsersOwn("new=payments");
    }

    @Test
    void aValueSurvivesTwoRenamesAndARewrite() {
        world.rule("a", "{selector: {}, labels: {mid: '${labels.old}'}, %s}".formatted(REMOVE))
                .rule("b", "{selector: {}, labels: {new: '${labels.mid}'}, remove: {labels: [mid]}}")
                .rule("c", "{selector: {}, labels: {new: '${labels.new.lowerAscii()}'}}");

        send("old=PAY");

        assertIsTheUsersOwn("new=pay");
    }

    @Test
    void aRenamedKeyCanChooseTheParentInTheSameCreate() {
        world.store("pay", "@dana.hns.io/role=root")
                .rule("a", "{%s, %s}".formatted(COPIES.get(0), REMOVE))
                .rule("b", "{selector: {}, parent: '${labels.new}'}");

        new Sender(world, "bob", access -> !access.equals(Trust.ADMINISTER)).sendReinvoked("ns", "old=pay");

        assertThat(world.keys("ns")).contains("new=pay", "dana.hns.io/parent=pay");
        assertThat(tenant.decide(World.edited(Namespace.named("other", Map.of()), "old=pay"), null))
                .isInstanceOf(Verdict.Refuse.class);
    }

    @Test
    void aDefaultDoesNotReplaceTheRenamedValue() {
        world.rule("a", "{selector: {}, defaults: {labels: {new: none}}}")
                .rule("b", "{%s, %s}".formatted(COPIES.get(0), REMOVE));

        send("old=pay");

        assertIsTheUsersOwn("new=pay");
    }

    @Test
    void whatTheRulesCanMakeAgainStaysTheirs() {
        world.rule("a", "{selector: {}, labels: {tmp: '${name}', new: '${labels.old}'}, %s}".formatted(REMOVE))
                .rule("b", "{selector: {}, labels: {u: '${labels.tmp}', v: '${labels.new}'}, remove: {labels: [tmp]}}");

        send("old=pay", "tmp=mine");
        assertThat(world.keys("ns")).containsExactly("new=pay", "u=ns", "v=pay");

        world.without("a").without("b").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("new=pay");
    }

    @Test
    void aCopyGoesWithASourceThatAUserDrops() {
        world.rule("a", "{%s, remove: {labels: [junk]}}".formatted(COPIES.get(0)));
        send("old=pay");

        send("old-", "junk=1");

        assertThat(world.keys("ns")).isEmpty();
    }

    @Test
    void aKeyThatAnEarlierRuleRemovesIsNeverCopied() {
        world.rule("a", "{selector: {}, %s}".formatted(REMOVE)).rule("b", "{%s}".formatted(COPIES.get(0)));

        send("old=pay");

        assertThat(world.keys("ns")).isEmpty();
    }

    @Test
    void aRenamedValueThatARuleOverridesNeverReturns() {
        world.store("ns", "old=pay")
                .rule(
                        "a",
                        "{selector: {}, labels: {new: \"${labels[?'old'].orValue('none')}\"}, %s}".formatted(REMOVE));

        world.reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("new=none");

        world.without("a").reconcile("ns");
        assertThat(world.keys("ns")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "labels: {new: '${annotations.old}'}",
                "labels: {new: '${row.v}'}, lookup: {key: '${annotations.old}', rows: {pay: {v: pay}}}",
                "defaults: {labels: {new: '${string(int(annotations.old))}'}}"
            })
    void aKeyThatCannotBeCopiedIsRefusedOrElseStaysAndIsReported(String copy) {
        world.rule("a", "{when: 'has(annotations.old)', %s, remove: {annotations: [old, junk]}}".formatted(copy));

        assertThat(refusalOf("@old=Pay Team"))
                .contains("rule a: annotation old cannot be renamed: skipped label new: ", "Pay Team");

        world.store("ns", "@old=Pay Team", "@junk=1");
        assertThat(world.reconcile("ns").problems())
                .anyMatch(each -> each.message().contains("skipped label new"));
        send("other=1");
        assertThat(world.keys("ns")).containsExactly("other=1", "@old=Pay Team");
    }

    @Test
    void theSourceWaitsForACopyThatIsLeftToTheLeader() {
        world.withRanchersWebhook()
                .rule("a", "{when: 'has(labels.old)', labels: {%s: '${labels.old}'}, %s}".formatted(PSA, REMOVE));

        tenant.send("ns", "old=restricted");
        assertThat(world.keys("ns")).contains("old=restricted").doesNotContain(PSA + "=restricted");

        world.reconcile("ns");
        assertThat(world.keys("ns")).contains(PSA + "=restricted").doesNotContain("old=restricted");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "when: 'has(labels.old)', require: {labels: {new: ^pay$}}",
                "when: 'has(labels.old)', require: {validations: [{expression: \"labels.new == 'pay' || request.isAdministrator\"}]}",
                "selector: {matchExpressions: [{key: old, operator: Exists}]}, prune: false, require: {labels: {new: ^pay$}}"
            })
    void aRuleThatEndsItsOwnMatchKeepsItsRequirements(String spec) {
        world.rule("a", "{%s, labels: {new: '${labels.old}'}, %s}".formatted(spec, REMOVE));

        assertThat(refusalOf("old=evil")).contains("does not meet its requirements: rule a");

        send("old=pay");
        assertIsTheUsersOwn("new=pay");
    }

    @Test
    void thoseRequirementsJudgeTheResult() {
        world.rule("a", "{when: 'has(labels.new)', labels: {cost: 'c-${labels.new}'}}")
                .rule("b", "{%s, %s, require: {labels: {cost: ^c-pay$}}}".formatted(COPIES.get(2), REMOVE));

        assertThat(refusalOf("old=ads")).contains("label cost is \"c-ads\"");

        send("old=pay");
        assertThat(world.keys("ns")).containsExactly("cost=c-pay", "new=pay");
    }

    @Test
    void aRuleWhoseMatchTheRenamedKeyEndsRequiresNothing() {
        world.rule("a", "{when: '!has(labels.new)', remove: {labels: [tmp]}, require: {labels: {owner: .+}}}")
                .rule("b", "{%s, %s}".formatted(COPIES.get(2), REMOVE));

        send("old=pay", "tmp=1");

        assertThat(world.keys("ns")).contains("new=pay");
    }

    @Test
    void aUsersValueIsNotLostAfterAnotherRuleRewroteIt() {
        world.rule("a", "{selector: {}, annotations: {old: '${annotations.old.lowerAscii()}'}}")
                .rule("b", "{selector: {}, labels: {new: '${annotations.old}'}, remove: {annotations: [old]}}");

        assertThat(refusalOf("@old=Pay Team")).contains("cannot be renamed");

        world.store("ns", "@old=Pay Team").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("@old=pay team");
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void aBanOnTheSourceOutranksItsRename(int priority) {
        world.rule("a", "{%s, %s}".formatted(COPIES.get(2), REMOVE))
                .rule("b", "{priority: %d, selector: {}, %s}".formatted(priority, REMOVE));

        send("old=pay");

        assertThat(world.keys("ns")).isEmpty();
    }

    @Test
    void anotherRulesValueThatCannotBeCopiedRefusesNobody() {
        world.rule("a", "{selector: {}, defaults: {annotations: {old: Pay Team}}}")
                .rule("b", "{selector: {}, labels: {new: '${annotations.old}'}, remove: {annotations: [old]}}");

        assertThat(send().warnings()).anyMatch(each -> each.contains("skipped label new"));

        assertThat(world.keys("ns")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "priority: -1, defaults: {labels: {new: pay}}",
                "priority: -1, defaults: {labels: {old: none}}",
                "defaults: {labels: {new: none}}"
            })
    void noOtherRulesDefaultTakesItsPlace(String other) {
        world.rule("a", "{%s, %s}".formatted(COPIES.get(1), REMOVE)).rule("b", "{selector: {}, %s}".formatted(other));

        send("old=pay");

        assertIsTheUsersOwn("new=pay");
    }

    @Test
    void aRenamedPodSecurityLevelStaysToo() {
        world.rule("a", "{selector: {}, labels: {%s: '${labels.old}'}, %s}".formatted(PSA, REMOVE));

        send("old=restricted");

        assertIsTheUsersOwn(PSA + "=restricted");
    }

    @Test
    void anUpdateThatComesBeforeTheLeaderEndsTheRenameAndIsJudgedByItsResult() {
        String copy = "selector: {}, labels: {new: '${labels.old.lowerAscii()}'}";
        world.rule("a", "{%s}".formatted(copy))
                .rule("c", "{when: '!has(labels.old)', labels: {%s: restricted}}".formatted(PSA));
        send("old=PAY");
        world.rule("a", "{%s, %s}".formatted(copy, REMOVE));

        send("old=pay", PSA + "=privileged");

        assertThat(world.keys("ns")).containsExactly("new=pay", PSA + "=restricted");
    }

    @Test
    void aRuleWhoseMatchAnotherRuleEndsTakesItsKeysBack() {
        world.rule("a", "{when: 'has(labels.old)', labels: {gpu: allowed}, remove: {labels: [junk]}}")
                .rule("b", "{selector: {}, %s}".formatted(REMOVE));

        send("old=trial", "junk=1");

        assertThat(world.keys("ns")).isEmpty();
    }

    @Test
    void aLaterRulePrefixesTheRenamedValueOnce() {
        world.rule("a", "{%s, %s}".formatted(COPIES.get(2), REMOVE))
                .rule("b", "{selector: {}, labels: {new: 'x-${labels.new}'}}");

        send("old=pay");
        world.reconcile("ns");

        assertThat(world.keys("ns")).containsExactly("new=x-pay");
        assertThat(world.reconcile("ns").changes()).isEmpty();
    }

    @Test
    void whatOtherRulesDidWithTheSourceStands() {
        world.rule("a", "{selector: {}, prune: false, labels: {kept: '${labels.old}'}}")
                .rule("b", "{%s, %s}".formatted(COPIES.get(0), REMOVE));

        send("old=pay");

        assertIsTheUsersOwn("kept=pay", "new=pay");
    }

    private String refusalOf(String edit) {
        return ((Verdict.Refuse) tenant.decide(World.edited(Namespace.named("ns", Map.of()), edit), null)).reason();
    }

    private void assertIsTheUsersOwn(String... keys) {
        assertThat(world.keys("ns")).containsExactly(keys);
        assertThat(world.reconcile("ns").changes()).isEmpty();
        world.without("a").without("b").without("c").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly(keys);
    }

    private Verdict.Admit send(String... edits) {
        return tenant.sendReinvoked("ns", edits);
    }
}
