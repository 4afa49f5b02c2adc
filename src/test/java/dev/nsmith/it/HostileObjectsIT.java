package dev.nsmith.it;

import static dev.nsmith.it.Furniture.configMap;
import static dev.nsmith.it.Furniture.configMapNamed;
import static dev.nsmith.it.Furniture.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a tenant can store, nsmith survives in the chart's memory, and it buys no exemption. */
class HostileObjectsIT {
    private static final String LEVEL = "pod-security.kubernetes.io/enforce";
    static final String CHARTS_LIMIT = "-XX:MaxRAM=512m -XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static Api api;
    private static Api alice;
    private static Serve serve;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install();
        alice = cluster.tenant("alice");
        serve = cluster.newServe().env("JDK_JAVA_OPTIONS", CHARTS_LIMIT).start();
        cluster.applyRule(
                "teams",
                spec(
                        "team-",
                        "labels: {%s: restricted}, annotations: {pool: shared-and-small},".formatted(LEVEL),
                        configMapNamed("ours")));
    }

    @AfterEach
    void theOthersAreStillServed() {
        String name = "team-" + UUID.randomUUID();
        assertThat(alice.createNamespace(name).labels()).containsEntry(LEVEL, "restricted");
        furniture.awaitObject(configMap(name, "ours"));
        assertThat(serve.log()).doesNotContain("ERROR", "cannot watch");
    }

    @ParameterizedTest
    @ValueSource(ints = {250, 1100, 4000})
    void deepManagedFieldsStopNothingAndBuyNothing(int depth) {
        String name = "team-deep-" + depth;
        alice.createNamespace(name);
        furniture.awaitObject(configMap(name, "ours"));

        assertThat(merge(alice, Api.NAMESPACES + "/" + name, deepManagedFields(depth))
                        .body()
                        .at("/metadata/managedFields/0/fieldsV1" + "/f:a".repeat(depth))
                        .isObject())
                .isTrue();
        merge(api, configMap(name, "ours"), deepManagedFields(depth));

        assertThat(alice.label(name, LEVEL + "=privileged").labels()).containsEntry(LEVEL, "restricted");
        api.patch(configMap(name, "ours"), "{data: {a: theirs}}");
        furniture.awaitField(configMap(name, "ours"), "/data", "{a: ours}");
        if (depth == 1100) {
            serve.restart();
            assertThat(cluster.nsmith("plan", "--without=teams").run().out()).contains("to delete");
        }
    }

    @Test
    void manyLabelsBuyNothingAndPastTheLimitMayOnlyShrink() {
        alice.create(namespace("team-wide", "labels", 21_000));
        assertThat(alice.label("team-wide", LEVEL + "=privileged").labels()).containsEntry(LEVEL, "restricted");
        assertThat(alice.attempt()
                        .create(namespace("team-wider", "labels", 50_001))
                        .message())
                .contains("over nsmith's limit of 50000");

        cluster.storeNamespace(namespace("team-stored", "labels", 60_000));
        await().until(() -> api.labels("team-stored").containsKey(LEVEL));

        assertThat(alice.attempt().label("team-stored", "more=x").message()).contains("limit of 50000");
        assertThat(alice.label("team-stored", "k1-", LEVEL + "-").labels())
                .doesNotContainKey("k1")
                .containsEntry(LEVEL, "restricted");
        List.of("team-stored", "team-wide").forEach(name -> alice.delete(Api.NAMESPACES + "/" + name));
    }

    @Test
    void aReviewThatEscapesMakeHugeIsJudgedOrRefusedByName() {
        String conditions =
                "{\"status\": {\"conditions\": [{\"type\": \"a\", \"status\": \"True\", \"message\": \"%s\"}]}}";
        alice.createNamespace("team-escaped");
        merge(alice, Api.NAMESPACES + "/team-escaped/status", conditions.formatted("<".repeat(1_000_000)));

        assertThat(alice.label("team-escaped", LEVEL + "=privileged").labels()).containsEntry(LEVEL, "restricted");
        merge(alice, Api.NAMESPACES + "/team-escaped/status", conditions.formatted(""));

        // The API server judges a key only after admission.
        String keys = "{\"metadata\": {\"labels\": {\"%s\": \"\"}}}".formatted("<".repeat(3_000_000));
        assertThat(merge(alice.attempt(), Api.NAMESPACES + "/team-escaped", keys)
                        .message())
                .contains("over nsmith's limit of 32 MiB");
    }

    @Test
    void paddedAnnotationsAreRefusedOrLoseTheUsersValue() {
        ObjectNode padded = namespace("team-padded", "annotations", 0);
        padded.withObject("/metadata/annotations").put("pool", "gpu").put("k", "x".repeat((256 << 10) - 8));
        assertThat(alice.attempt().create(padded).message()).contains("limit of 256 KiB");

        cluster.storeNamespace(padded);

        await().until(() -> api.labels("team-padded").containsKey(LEVEL));
        assertThat(api.annotations("team-padded")).doesNotContainKey("pool");
        assertThat(alice.annotate("team-padded", "k-").annotations()).containsEntry("pool", "shared-and-small");
    }

    @Test
    void anEnforcedAnnotationCannotBeSwappedForPadding() {
        int used = alice.createNamespace("team-swap").annotations().entrySet().stream()
                .mapToInt(key -> key.getKey().length() + key.getValue().length())
                .sum();
        String padding = "k=" + "x".repeat((256 << 10) - used - 1);
        alice.annotate("team-swap", padding);

        assertThat(alice.attempt()
                        .annotate("team-swap", "pool-", padding + "poolshared-and-small")
                        .message())
                .contains("limit of 256 KiB");
    }

    @Test
    void aForgedRecordThatClaimsEveryLabelIsAnsweredInTime() {
        ObjectNode forged = namespace("team-claims", "labels", 15_000);
        String installation = Furniture.uid(api.namespace("kube-system")) + "/cluster";
        forged.withObject("/metadata/annotations")
                .put(
                        "nsmith.dev/managed",
                        Trees.of(Map.of(
                                        "version",
                                        1,
                                        "namespace",
                                        "team-claims",
                                        "rules",
                                        List.of(Map.of(
                                                "rule",
                                                "teams",
                                                "installation",
                                                installation,
                                                "labels",
                                                forged.at("/metadata/labels")))))
                                .toString());

        assertThat(alice.dryRun().create(forged).annotations().get("nsmith.dev/managed"))
                .contains("restricted")
                .doesNotContain("k1");
    }

    @Test
    void forgedMarksWithManyFieldsCostTheCacheLittle() {
        api.createNamespace("marks");
        Api.inParallel(150, index -> {
            ObjectNode mark = (ObjectNode) Trees.of(Map.of(
                    "version",
                    1,
                    "owner",
                    "x",
                    "namespace",
                    "marks",
                    "name",
                    "m" + index,
                    "fields",
                    index % 2 == 0
                            ? Collections.nCopies(62_000, "/")
                            : IntStream.range(0, 35_000)
                                    .mapToObj(field -> "/" + Integer.toString(field, 36))
                                    .toList()));
            api.create(Trees.of(Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "ConfigMap",
                    "metadata",
                    Map.of(
                            "namespace",
                            "marks",
                            "name",
                            "m" + index,
                            "labels",
                            Map.of(Furniture.MARK, "true"),
                            "annotations",
                            Map.of(Furniture.MARK, mark.toString())))));
        });

        // With far less room than the chart gives, which those marks would fill twice.
        Serve tight = cluster.newServe().env("JDK_JAVA_OPTIONS", "-Xmx110m -XX:+ExitOnOutOfMemoryError");
        serve.stop();
        tight.start();
        api.createNamespace("team-after-marks");
        furniture.awaitObject(configMap("team-after-marks", "ours"));
        tight.stop();
        api.delete(Api.NAMESPACES + "/marks/configmaps");
        serve.start();
    }

    @Test
    void manyLargeObjectsToPruneGoAFewAtATime() {
        api.createNamespace("team-litter");
        ObjectNode mark =
                (ObjectNode) Trees.parse(Trees.annotations(furniture.awaitObject(configMap("team-litter", "ours")))
                        .get(Furniture.MARK));
        serve.stop();
        for (int index = 0; index < 6; index++) {
            api.create(Trees.of(Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "ConfigMap",
                    "data",
                    Map.of("a", "x".repeat(1_000_000)),
                    "metadata",
                    Map.of(
                            "namespace",
                            "team-litter",
                            "name",
                            "m" + index,
                            "labels",
                            Map.of(Furniture.MARK, "true"),
                            "annotations",
                            Map.of(Furniture.MARK, mark.put("name", "m" + index).toString())))));
        }

        Serve impatient = cluster.serve("--take-back-after=0s");

        await().until(() -> api.list(Api.NAMESPACES + "/team-litter/configmaps").size() == 1);
        assertThat(impatient.stop().err()).contains("over the limit of 2 MiB for one pass");
        serve.start();
    }

    @Test
    void aChildInheritsFromAParentThatIsTooLargeToCache() {
        ObjectNode parent = namespace("bulky", "annotations", 1000);
        parent.withObject("/metadata/annotations").put("dana.hns.io/role", "root");
        parent.withObject("/metadata/labels").put("plan", "paid");
        api.create(parent);
        cluster.applyRule("heirs", "{includeNames: [^heir$], inherit: {labels: [plan]}}");

        assertThat(api.createNamespace("heir", "dana.hns.io/parent=bulky").labels())
                .containsEntry("plan", "paid");
        api.label("bulky", "plan=free");

        await().until(() -> api.labels("heir").get("plan").equals("free"));
        assertThat(cluster.nsmith("explain", "bulky").ok().out()).contains("label plan = \"free\"");
    }

    /** With that many empty keys in the section. */
    static ObjectNode namespace(String name, String section, int keys) {
        ObjectNode namespace = (ObjectNode)
                Trees.of(Map.of("apiVersion", "v1", "kind", "Namespace", "metadata", Map.of("name", name)));
        IntStream.range(0, keys)
                .forEach(key -> namespace.withObject("/metadata/" + section).put("k" + key, ""));
        return namespace;
    }

    private static Reply merge(Api as, String path, String json) {
        return as.send("PATCH", path, "application/merge-patch+json", json);
    }

    private static String deepManagedFields(int depth) {
        return """
    {"metadata": {"managedFields": [{"manager": "deep", "operation": "Update", "apiVersion": "v1", "fieldsType": "FieldsV1", "fieldsV1": %s{}%s}]}}""".formatted("{\"f:a\":".repeat(depth), "}".repeat(depth));
    }
}
