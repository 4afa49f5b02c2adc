package dev.nsmith.it;

import static dev.nsmith.it.Budgets.FEATURES;
import static dev.nsmith.it.Budgets.POD;
import static dev.nsmith.it.Budgets.counter;
import static dev.nsmith.it.Budgets.quotaIn;
import static dev.nsmith.it.Furniture.binding;
import static dev.nsmith.it.Furniture.spec;
import static dev.nsmith.it.Hierarchies.awaitLabel;
import static dev.nsmith.it.Hierarchies.chain;
import static dev.nsmith.it.Hierarchies.child;
import static dev.nsmith.it.Hierarchies.move;
import static dev.nsmith.it.Hierarchies.root;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One budget for a subtree, with the real quota controller. */
class TreeQuotaIT {

    private static final String SHARE = "{metadata: {annotations: {nsmith.dev/tree-share: requests.storage=9Ti}}}";
    private static final String CLAIM =
            "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, generateName: c-}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static final Budgets budgets = new Budgets(cluster);
    private static Api api;
    private static Serve leader;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install(FEATURES, "--allow-bind=view");
        leader = cluster.serve(FEATURES);
    }

    @Test
    void aNamespaceThatIsBornUnderItIsHeldAndGetsItsBindingsLast() {
        cluster.controlPlane().stopControllerManager();
        cluster.applyRule(
                "people",
                spec(
                        "born-",
                        "",
                        "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: ann}]}"));
        cluster.applyRule(
                "budget",
                spec(
                        "born$",
                        "",
                        "{apiVersion: nsmith.dev/v1, kind: TreeQuota, metadata: {name: budget}, spec: {hard: {pods: '2'}}}"));
        root(api, "born");
        furniture.awaitObject(counter("born"));

        assertThat(child(api, "born-a", "born").labels()).containsEntry("nsmith.dev/ready", "false");
        furniture.awaitObject(counter("born-a"));
        cluster.audit().awaitQuiet();
        assertThat(api.exists(binding("born-a", "team"))).isFalse();

        cluster.controlPlane().startControllerManager("resourcequota");
        furniture.awaitObject(binding("born-a", "team"));
        awaitLabel(api, "born-a", "nsmith.dev/ready", "true");
    }

    @Test
    void nestedQuotasFillUpAndTheirUsageFollowsAMove() {
        nestedQuotasHoldForStorageAndCountsAndTheRefusalSaysWhy();
        aMoveTakesItsUsageAlongAndATenantCannotLeaveOrTamper();
    }

    private static void nestedQuotasHoldForStorageAndCountsAndTheRefusalSaysWhy() {
        chain(api, "org", "unit", "unit-a");
        child(api, "unit-b", "unit");
        child(api, "aside", "org");
        budgets.set("org", "requests.storage: 7Gi, count/secrets: '5'");
        budgets.set("unit", "requests.storage: 4Gi, count/secrets: '50'");

        Api.inParallel(
                16,
                index -> api.attempt()
                        .create(CLAIM.formatted(List.of("unit-a", "unit-b").get(index % 2))));
        fill(CLAIM, "unit-a", "unit", "requests.storage", "4Gi");
        assertThat(api.attempt().create(CLAIM.formatted("unit")).message())
                .contains(
                        "exceeded TreeQuota unit/budget, requested: requests.storage=1Gi, used: requests.storage=4Gi, limited: requests.storage=4Gi");
        fill(CLAIM, "aside", "org", "requests.storage", "7Gi");
        assertThat(api.list("/api/v1/persistentvolumeclaims")).hasSize(7);

        String secret = "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, generateName: s-}}";
        Api.inParallel(
                24,
                index -> api.attempt()
                        .create(secret.formatted(
                                List.of("unit-a", "unit-b", "aside", "org").get(index % 4))));
        // No webhook sees Secrets, so the last share can lie with any namespace that was using them.
        await().until(() -> Stream.of("unit", "unit-a", "unit-b", "aside", "org")
                        .noneMatch(name ->
                                api.attempt().create(secret.formatted(name)).succeeded())
                && budgets.used("org", "count/secrets").equals("5"));
        assertThat(api.list("/api/v1/secrets?fieldSelector=metadata.namespace!=nsmith-system"))
                .hasSize(5);
        assertThat(cluster.nsmith("tree", "org").ok().out())
                .contains("org [TreeQuota budget: count/secrets 5/5, requests.storage 7Gi/7Gi]");
        assertThat(cluster.nsmith("explain", "unit-a", FEATURES).ok().out())
                .contains("ResourceQuota nsmith-tree  (tree-quotas)", "TreeQuota org/budget: ");
        assertThat(cluster.kubectl("get", "treequotas", "-n", "unit").ok().out())
                .contains("Enforced", "requests.storage 4Gi/4Gi");
    }

    private static void aMoveTakesItsUsageAlongAndATenantCannotLeaveOrTamper() {
        root(api, "new-org");
        budgets.set("new-org", "requests.storage: 1Gi");
        Api ann = cluster.tenant("ann").attempt();
        api.apply(
                "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: joins}, roleRef: {kind: ClusterRole, name: nsmith-subnamespace-editor}, subjects: [{kind: User, name: ann}]}");
        cluster.kubectl(
                        "create",
                        "clusterrole",
                        "quotas",
                        "--verb=*",
                        "--resource=resourcequotas,resourcequotas/status")
                .ok();
        cluster.kubectl("create", "clusterrolebinding", "quotas", "--clusterrole=quotas", "--user=ann")
                .ok();
        await().until(() -> api.allows("ann", "create", "", "resourcequotas", "default"));

        assertThat(List.of(
                        move(ann, "unit", "new-org"),
                        ann.label("unit", "dana.hns.io/parent-"),
                        move(ann, "unit-a", "org")))
                .allSatisfy(reply -> assertThat(reply.message()).contains("needs update on treequotas.nsmith.dev"));
        move(ann, "unit-a", "unit-b").ok();
        assertThat(
                        List.of(
                                ann.delete(counter("unit")),
                                ann.patch(counter("unit"), SHARE),
                                ann.patch(counter("unit") + "/status", SHARE),
                                ann.patch(quotaIn("unit"), "{spec: {hard: {pods: '9'}}}"),
                                ann.create(
                                        "{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: default, name: nsmith-tree}}")))
                .extracting(Reply::status)
                .containsOnly(403);

        move(api, "unit", "new-org");
        budgets.awaitUsed("new-org", "requests.storage", "4Gi");
        budgets.awaitUsed("org", "requests.storage", "3Gi");
        assertThat(budgets.awaitReason("new-org", "OverBudget")).contains("requests.storage");
        furniture.awaitEvent("new-org", "Warning OverBudget");
        // No controller lifts its claims' finalizers, so they outlive its quota.
        api.delete(Hierarchies.path("unit-a"));
        furniture.awaitGone(counter("unit-a"));
        cluster.audit().awaitQuiet();
        assertThat(budgets.used("new-org", "requests.storage")).isEqualTo("4Gi");
        leader.restart();
        api.patch(quotaIn("new-org"), "{spec: {hard: {requests.storage: 4Gi}}}");
        budgets.awaitReason("new-org", "Enforced");
        assertThat(api.attempt().create(CLAIM.formatted("new-org")).message()).contains("used: requests.storage=4Gi");
        api.delete(quotaIn("org"));
        furniture.awaitGone(counter("aside"));
        await().until(() -> !api.labels("aside").containsKey("nsmith.dev/tree-quota"));
    }

    @Test
    void aBurstIsJudgedRequestByRequestAndARefusalChargesNothing() throws InterruptedException {
        chain(api, "burst", "burst-a");
        api.create(
                "{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: burst-a, name: own}, spec: {hard: {pods: '10'}}}");
        budgets.set("burst", "pods: '5', configmaps: '50'");
        List<Thread> clients = IntStream.range(0, 40)
                .mapToObj(index -> new Thread(() -> api.attempt()
                        .create((index % 2 == 0
                                        ? POD
                                        : "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, generateName: m-}}")
                                .formatted("burst"))))
                .toList();

        clients.forEach(Thread::start);
        for (Thread client : clients) {
            client.join();
        }

        assertThat(budgets.all("pods", "burst")).hasSize(5);
        assertThat(budgets.all("configmaps", "burst")).hasSize(20);
        assertThat(Stream.of(api, api.dryRun())
                        .flatMap(client -> Stream.generate(() -> client.attempt()
                                        .create(POD.formatted("burst-a"))
                                        .message())
                                .limit(12)))
                .allMatch(message -> message.endsWith(
                        "exceeded TreeQuota burst/budget, requested: pods=1, used: pods=5, limited: pods=5"));
        assertThat(api.get(Furniture.core("burst-a", "resourcequotas", "own"))
                        .at("/status/used/pods")
                        .asText())
                .isEqualTo("0");
        furniture.awaitField(
                quotaIn("burst"), "/status/usedBy", "[{namespace: burst, used: {configmaps: '20', pods: '5'}}]");
        assertThat(Stream.of("hard", "used")
                        .map(type -> leader.metric(
                                "nsmith_tree_quota",
                                "namespace=\"burst\"",
                                "name=\"budget\"",
                                "resource=\"configmaps\"",
                                "type=\"" + type)))
                .containsExactly(50.0, 20.0);
    }

    @Test
    void aDryRunTiesUpNothingAndAForgedReviewOnlyBriefly() throws Exception {
        chain(api, "idle", "idle-a");
        budgets.set("idle", "pods: '1'");
        Audit.Mark start = cluster.audit().mark();
        api.dryRun().create(POD.formatted("idle-a"));
        api.dryRun().create(POD.formatted("idle"));
        assertThat(cluster.audit().writesSince(start)).isEmpty();

        Caller.registered(cluster, leader.port())
                .post(
                        "/tree-quotas",
                        Trees.of(Map.of(
                                        "apiVersion",
                                        "admission.k8s.io/v1",
                                        "kind",
                                        "AdmissionReview",
                                        "request",
                                        Map.of(
                                                "uid",
                                                "1",
                                                "operation",
                                                "CREATE",
                                                "namespace",
                                                "idle-a",
                                                "kind",
                                                Map.of("kind", "Pod"),
                                                "object",
                                                Map.of())))
                                .toString());

        assertThat(Trees.annotations(api.get(counter("idle-a")))).containsEntry("nsmith.dev/tree-share", "pods=1");
        await().atMost(Duration.ofSeconds(10))
                .until(() -> api.attempt().create(POD.formatted("idle")).succeeded());
    }

    @Test
    void limitsAreReadAsInAResourceQuotaAndOneThatIsNotCountedHoldsNobody() {
        root(api, "keys");
        assertThat(Stream.of("pods: 1500m", "count/jobs.batch: 0.5", "cpu: -1", "cpu: lots", "cpu: {a: b}", "cpus: 1")
                        .map(hard -> api.attempt()
                                .create(Budgets.manifest("keys", hard))
                                .status()))
                .containsOnly(422);
        budgets.set("keys", "limits.cpu: 1.5, pods: 2000m, memory: 1e9");
        assertThat(api.get(counter("keys")).at("/spec/hard/limits.cpu").asText())
                .isEqualTo("1500m");

        api.apply(Budgets.manifest("keys", "count/deployments: 0, nvidia.com/gpu: 1"));

        await().until(() -> budgets.awaitReason("keys", "NotCounted").contains("count/deployments, nvidia.com/gpu"));
        child(api, "keys-a", "keys");
        awaitLabel(api, "keys-a", "nsmith.dev/ready", "true");
    }

    @Test
    void aCountThatTheWebhookDoesNotSeeIsSpreadAndANamespaceWithNoneIsTold() {
        root(api, "few");
        List.of("few-a", "few-b").forEach(name -> child(api, name, "few"));
        budgets.set("few", "count/secrets: '2'");
        List<String> names = List.of("few", "few-a", "few-b");
        Map<Boolean, List<String>> byShare = names.stream()
                .collect(Collectors.partitioningBy(
                        name -> Trees.annotations(api.get(counter(name))).containsValue("count/secrets=1")));

        assertThat(byShare.get(true)).hasSize(2);
        furniture.awaitEvent(byShare.get(false).get(0), "Warning NoShare");
        fill(
                "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, generateName: s-}}",
                byShare.get(true).get(0), "few", "count/secrets", "2");
        cluster.audit().assertAtRest();
    }

    @Test
    void aNamespaceThatTwoBudgetsLeaveWithoutAShareIsToldOfEachOnce() {
        root(api, "twice");
        child(api, "twice-a", "twice");
        List.of("twice-a-x", "twice-a-y").forEach(name -> child(api, name, "twice-a"));
        budgets.set("twice", "count/secrets: '1'");
        budgets.set("twice-a", "count/replicationcontrollers: '1'");
        child(api, "twice-a-z", "twice-a");
        await().untilAsserted(() -> assertThat(furniture.events("twice-a-z"))
                .filteredOn("Warning NoShare"::equals)
                .hasSize(2));
        cluster.audit().awaitQuiet();

        assertThat(leader.log().lines().map(line -> line.replaceFirst("^\\S+ WARN ", "")))
                .filteredOn(message -> message.startsWith("namespace twice") && message.contains("can have no more"))
                .hasSizeGreaterThan(5)
                .doesNotHaveDuplicates();
    }

    /** A request that lost a race for the last room may have been refused, so this asks until the budget is used. */
    private static void fill(String manifest, String namespace, String top, String resource, String limit) {
        await().until(() -> !api.attempt().create(manifest.formatted(namespace)).succeeded()
                && budgets.used(top, resource).equals(limit));
    }
}
