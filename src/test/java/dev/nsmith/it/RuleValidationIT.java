package dev.nsmith.it;

import static dev.nsmith.it.Furniture.rule;
import static dev.nsmith.it.Furniture.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Product;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Result;
import dev.nsmith.harness.Serve;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slip in a rule is refused or pointed out, by kubectl, by plan and by check. */
class RuleValidationIT {
    private static final String OPEN_POLICY =
            "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, ingress: [{form: [{podSelector: {}}]}]}}";
    private static final String QUOTA = "{apiVersion: v1, kind: %s, metadata: {name: q}, spec: {hard: {%s}}}";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static Api api;
    private static Serve serve;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install();
        serve = cluster.serve("--take-back-after=0s");
        awaitValidation();
    }

    static Stream<Arguments> faulty() {
        return Stream.of(
                Arguments.of(OPEN_POLICY, "unknown field \"spec.ingress[0].form\""),
                Arguments.of(QUOTA.formatted("ResourceQuota", "requests.memory: 4GB"), "quantities must match"),
                Arguments.of(
                        QUOTA.formatted("ResourceQuota", "requests.memory: 4GB, pods: '${labels.pods}'"),
                        "quantities must match"),
                Arguments.of(
                        QUOTA.formatted("ResourceQuota", "podz: '1', pods: '${labels.pods}'"),
                        "spec.hard[podz]: Invalid value"));
    }

    @ParameterizedTest
    @MethodSource("faulty")
    void applyAndPlanRefuseAManifestInTheServersWords(String resource, String words) {
        String rule = rule("faulty", "{includeNames: [^nowhere$], resources: [%s]}".formatted(resource));

        Result applied = apply(rule);
        Result planned = cluster.nsmith("plan", "--with", "-").stdin(rule).run();

        assertThat(applied.exitCode()).isOne();
        assertThat(planned.exitCode()).isEqualTo(2);
        assertThat(List.of(applied.err(), planned.err()))
                .allSatisfy(text -> assertThat(text).contains("spec.resources[0]", words));
        assertThat(api.exists(Api.RULES + "/faulty")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: '${name}'}}}",
                "{apiVersion: v1, kind: LimitRange, metadata: {name: l}, spec: {limits: [{type: Container, min: {cpu: '5'}, max: {cpu: '${labels.cpu}'}}]}}",
                "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: net}, spec: {podSelector: {}, egress: [{to: [{ipBlock: {cidr: '10.${labels.net}/16'}}]}]}}"
            })
    void whatASampleValueMayHaveCausedOnlyWarns(String resource) {
        assertThat(apply(
                                rule("sampled", "{includeNames: [^nowhere$], resources: [%s]}".formatted(resource)),
                                "--dry-run=server")
                        .ok()
                        .err())
                .contains("Warning: ", "with sample values");
    }

    @Test
    void aMissingOrForbiddenKindWarnsWithTheRemedy() {
        String rule = rule(
                "lacking",
                "{includeNames: [^nowhere$], resources: [%s, %s, %s, %s]}"
                        .formatted(
                                QUOTA.formatted("ResourceQuoat", "pods: '1'"),
                                "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}",
                                "{apiVersion: v1, kind: Secret, metadata: {name: s}}",
                                "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: admin}}"));

        assertThat(List.of(
                        apply(rule, "--dry-run=server").ok().err(),
                        cluster.nsmith("plan", "--with", "-").stdin(rule).run().out()))
                .allSatisfy(text -> assertThat(text)
                        .contains(
                                "did you mean ResourceQuota?",
                                "Widget.example.com at v1; install its CRD",
                                "--allow-kind secrets",
                                "--allow-bind admin"));
    }

    @Test
    void aSlipThatGotInLeavesTheObjectAsItWasAndTheRuleNotReady() {
        String spec = "{includeNames: [^smuggled$], resources: [%s, %s]}";
        api.createNamespace("smuggled");
        cluster.applyRule(
                "smuggled",
                spec.formatted(OPEN_POLICY.replace("form", "from"), QUOTA.formatted("ResourceQuota", "pods: '1'")));
        List<String> paths = List.of(
                "/apis/networking.k8s.io/v1/namespaces/smuggled/networkpolicies/deny",
                Furniture.core("smuggled", "resourcequotas", "q"));
        List<JsonNode> before = paths.stream().map(furniture::awaitObject).toList();
        serve.stop();
        api.apply(rule("smuggled", spec.formatted(OPEN_POLICY, QUOTA.formatted("ResourceQuoat", "pods: '1'"))));
        api.apply(rule("unused", "{includeNames: [^nowhere$], resources: [%s]}".formatted(OPEN_POLICY)));
        serve.start();

        furniture.awaitReady("smuggled", "False", "did you mean ResourceQuota?", "unknown field");
        furniture.awaitReady("unused", "False ProvisioningFailed", "unknown field");
        cluster.audit().awaitQuiet();
        assertThat(paths).map(api::get).isEqualTo(before);
        awaitValidation();
        assertThat(api.attempt()
                        .patch(Api.RULES + "/unused", "{metadata: {labels: {a: b}}}")
                        .succeeded())
                .isTrue();
        assertThat(api.patch(Api.RULES + "/unused", "{spec: {mode: Audit}}").warnings())
                .anyMatch(warning -> warning.contains("unknown field"));
        cluster.kubectl("delete", "nsrule", "smuggled", "unused").ok();
    }

    @Test
    void aRefusalEndsWhenTheCrdGainsTheFieldAndAnOlderCrdOfOursCostsNoStatus() {
        String crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";
        String schema = "/spec/versions/0/schema/openAPIV3Schema/properties";
        api.apply(
                "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.com}, spec: {group: example.com, scope: Namespaced, names: {plural: gadgets, kind: Gadget}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: {type: string}}}}}]}}");
        cluster.install("--allow-kind=gadgets.example.com");
        api.createNamespace("gadgets");
        serve.stop();
        api.patch(
                crds + "namespacerules.nsmith.dev",
                "[{op: remove, path: %s/status/properties/problems}]".formatted(schema));
        api.apply(
                rule(
                        "gadgets",
                        "{includeNames: [^gadgets$], resources: [{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}, b: x}]}"));
        serve.start();
        furniture.awaitReady("gadgets", "False", "unknown field");

        api.patch(crds + "gadgets.example.com", "[{op: add, path: %s/b, value: {type: string}}]".formatted(schema));

        furniture.awaitReady("gadgets", "True Applied");
        api.delete(Api.RULES + "/gadgets");
        furniture.awaitGone("/apis/example.com/v1/namespaces/gadgets/gadgets/g");
        cluster.install("--allow-kind=gadgets.example.com");
        awaitValidation();
    }

    @Test
    void noPodSecurityValueOfARulesFailsANamespacesWrite() {
        String level = "pod-security.kubernetes.io/enforce";
        assertThat(apply(rule("psa", "{selector: {}, labels: {%s: restrictd}}".formatted(level)))
                        .err())
                .contains("did you mean restricted?");
        assertThat(apply(rule("psa", "{selector: {}, defaults: {labels: {%s-version: '1.30'}}}".formatted(level)))
                        .err())
                .contains("like v1.34");
        cluster.applyRule(
                "psa",
                "{includeNames: [^psa-], labels: {%s: '${labels.level}', %s-version: '${labels.version}'}}"
                        .formatted(level, level));

        Reply wrong = api.createNamespace("psa-wrong", "level=restrictd", "version=v1.030");

        assertThat(wrong.labels()).doesNotContainKeys(level, level + "-version");
        assertThat(wrong.warnings()).hasSize(2).allMatch(warning -> warning.contains("skipped"));
        assertThat(api.createNamespace("psa-right", "level=baseline", "version=v1.30")
                        .labels())
                .containsEntry(level, "baseline")
                .containsEntry(level + "-version", "v1.30");
    }

    @Test
    void aLabelThatALaterRuleSetsIsNamedEverywhere() {
        String why = "label tier, which rule team-pay sets only later";
        api.createNamespace("pay");
        cluster.applyRule("team-pay", "{includeNames: [^pay$], labels: {tier: small}}");
        String selecting = rule("quota-small", "{selector: {matchLabels: {tier: small}}, labels: {a: b}}");

        assertThat(apply(selecting).ok().err()).contains(why);
        furniture.awaitReady("quota-small", "True AppliedWithWarnings", why);
        assertThat(cluster.nsmith("explain", "pay").ok().out())
                .contains("quota-small: the selector needs " + why)
                .doesNotContain("is absent");
        assertThat(Product.nsmith("check", "--rules", "-")
                        .stdin(cluster.kubectl("get", "nsrule", "-o=yaml").ok().out())
                        .ok()
                        .err())
                .contains(why);
    }

    @Test
    void aRuleThatNamesAnExcludedNamespaceIsToldSo() {
        String rule = rule("system", "{includeNames: [^kube-system$], labels: {a: b}}");

        assertThat(apply(rule).ok().err()).contains("kube-system is excluded");
        furniture.awaitReady("system", "matches 0 namespaces; kube-system is excluded");
        assertThat(cluster.nsmith("plan").run().out()).contains("rule system: kube-system is excluded");
        assertThat(apply(rule("everywhere", "{includeNames: ['.*']}"), "--dry-run=server")
                        .ok()
                        .err())
                .isEmpty();
    }

    private static void awaitValidation() {
        await().until(() -> !api.dryRun()
                .attempt()
                .apply(rule("probe", "{includeNames: ['(']}"))
                .succeeded());
    }

    private static Result apply(String rule, String... flags) {
        return cluster.kubectl("apply", "-f", "-")
                .with(flags)
                .stdin("---\n" + rule)
                .run();
    }
}
