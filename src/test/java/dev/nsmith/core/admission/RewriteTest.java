package dev.nsmith.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.plan.World;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules whose value for a key, or whose match, depends on what a request gives that same key. */
class RewriteTest {
    private static final String PSA = "pod-security.kubernetes.io/enforce";

    private final World world = new World();
    private final Sender tenant = new Sender(world, "alice", access -> false);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "selector: {}, labels: {t: '${labels.t.lowerAscii()}'}",
                "selector: {}, lookup: {key: '${labels.t}', rows: {PAY: {t: pay}, ADS: {t: ads}}}, labels: {t: '${row.t}'}",
                "selector: {}, lookup: {key: \"${labels[?'t'].orValue('ADS')}\", rows: {PAY: {t: pay}, ADS: {t: ads}}}, labels: {t: '${row.t}'}",
                "selector: {}, labels: {a: '${labels.t.lowerAscii()}', t: '${labels.a}'}",
                "when: \"labels[?'t'].orValue('') in ['PAY', 'ADS']\", labels: {t: \"${labels.t == 'PAY' ? 'pay' : 'ads'}\"}",
                "when: \"labels.t in ['PAY', 'ADS']\", labels: {t: '${labels.t.lowerAscii()}'}"
            })
    void theNewValueBecomesTheUsersOwn(String spec) {
        world.rule("r", "{%s}".formatted(spec));

        assertThat(send("t=PAY").warnings()).contains("label t was overridden (rule r): \"pay\"");
        assertThat(world.keys("ns")).contains("t=pay");
        assertThat(world.reconcile("ns").changes()).isEmpty();

        send("t=ADS");
        assertThat(world.keys("ns")).contains("t=ads");

        world.without("r").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("t=ads");
    }

    @Test
    void twoRulesCanEachTakeAStep() {
        world.rule("a", "{selector: {}, labels: {t: '${labels.t.lowerAscii()}'}}")
                .rule(
                        "b",
                        "{selector: {}, lookup: {key: '${labels.t}', rows: {pay: {t: payments}}}, labels: {t: '${row.t}'}}");

        send("t=ADS");
        send("t=PAY");

        assertThat(world.keys("ns")).containsExactly("t=payments");
    }

    @Test
    void aValueThatWouldBeRewrittenWithoutEndIsLeftToTheLeader() {
        world.rule("r", "{selector: {}, labels: {t: 'team-${labels.t}', u: '${labels.u.lowerAscii()}', v: x}}");

        send("t=pay", "u=A");
        assertThat(world.keys("ns")).containsExactly("t=pay", "u=a", "v=x");

        world.reconcile("ns");
        send("t=pay");
        assertThat(world.keys("ns")).containsExactly("t=team-pay", "u=a", "v=x");

        world.without("r").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("t=pay", "u=a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "when: \"labels[?'P'].orValue('') == 'privileged'\", labels: {P: baseline}",
                "selector: {}, labels: {P: \"${labels[?'P'].orValue('') == 'restricted' ? 'restricted' : 'baseline'}\"}",
                "when: \"labels[?'P'].orValue('') in ['privileged', 'baseline']\", labels: {P: \"${labels['P'] == 'baseline' ? 'restricted' : 'baseline'}\"}"
            })
    void aLevelThatARuleOverridesIsNeverStoredAndNeverReturns(String spec) {
        world.rule("r", "{%s}".formatted(spec.replace("P", PSA)));

        for (String when : new String[] {"create", "update"}) {
            tenant.send("ns", PSA + "=privileged");

            assertThat(world.keys("ns")).as(when).containsAnyOf(PSA + "=baseline", PSA + "=restricted");
            assertThat(world.get("ns").keys().values()).as(when).noneMatch(value -> value.contains("privileged"));
        }
    }

    @Test
    void aRuleThatMatchesOnlyUntilAnotherKeyIsOverriddenLeavesNothing() {
        world.rule("a", "{selector: {}, defaults: {labels: {%s: restricted}}}".formatted(PSA))
                .rule("b", "{selector: {matchLabels: {team: infra}}, labels: {%s: privileged}}".formatted(PSA))
                .rule("c", "{selector: {}, labels: {team: pay}}");
        send();

        send("team=infra", PSA + "-");

        assertThat(world.keys("ns")).containsExactly(PSA + "=restricted", "team=pay");
    }

    @Test
    void aKeyThatOnlyDependsOnARewrittenOneStaysEnforcedAndRecorded() {
        world.rule("a", "{selector: {}, labels: {t: 'team-${labels.t}', u: '${labels.u.lowerAscii()}'}}")
                .rule("b", "{selector: {}, labels: {billing: '${labels.t}', owner: '${labels.u}'}}");

        send("t=pay", "u=ANN", "billing=free", "owner=me");
        assertThat(world.keys("ns")).containsExactly("billing=pay", "owner=ann", "t=pay", "u=ann");

        world.without("b").reconcile("ns");
        assertThat(world.keys("ns")).containsExactly("t=team-pay", "u=ann");
    }

    @Test
    void twoKeysThatEachSetOffTheirRuleAreBothRewritten() {
        world.rule("r", "{when: \"labels.exists(k, labels[k] == 'production')\", labels: {env: prod, stage: prod}}");

        send("env=production", "stage=production");

        assertThat(world.keys("ns")).containsExactly("env=prod", "stage=prod");
    }

    @Test
    void aValueThatTheRuleMakesAgainStaysTheRules() {
        world.rule("a", "{selector: {matchLabels: {t: sent}}, labels: {u: x}}")
                .rule("b", "{selector: {}, labels: {t: \"${labels[?'t'].orValue('') == 'big' ? 'big' : 'small'}\"}}");

        send("t=sent");
        assertThat(world.keys("ns")).containsExactly("t=small");

        world.without("b").reconcile("ns");
        assertThat(world.keys("ns")).isEmpty();
    }

    @Test
    void aKeyThatNoRuleReadsIsNeverTakenForARewrittenOne() {
        world.rule("a", "{selector: {matchLabels: {t: old}}, labels: {u: x}}")
                .rule("b", "{selector: {}, remove: {labels: [t]}}");

        send("t=old", "u=mine");

        assertThat(world.keys("ns")).containsExactly("u=mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"labels: {u: x}", "inherit: {labels: [u]}"})
    void aValueReturnsIfTheRuleThatOverrodeItStopsMatchingInTheSameRequest(String override) {
        world.store("corp", "@dana.hns.io/role=root", "u=x")
                .store("ns", "dana.hns.io/parent=corp")
                .rule("a", "{selector: {matchLabels: {t: old}}, %s}".formatted(override))
                .rule("b", "{selector: {}, labels: {t: new}}");

        send("t=old", "u=mine");
        assertThat(world.keys("ns")).contains("t=new", "u=mine");

        send("t=old", "u-");
        assertThat(world.keys("ns")).contains("t=new").noneMatch(key -> key.startsWith("u="));
    }

    @Test
    void keysThatSetOffTheirRuleOnlyTogetherAreAllRewritten() {
        world.rule("r", "{when: \"size(labels.filter(k, labels[k] == 'old')) > 1\", labels: {a: new, b: new, c: new}}");

        send("a=old", "b=old", "c=old");

        assertThat(world.keys("ns")).containsExactly("a=new", "b=new", "c=new");
    }

    private Verdict.Admit send(String... edits) {
        return tenant.sendReinvoked("ns", edits);
    }
}
