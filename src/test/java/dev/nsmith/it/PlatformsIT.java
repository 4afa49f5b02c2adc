package dev.nsmith.it;

import static dev.nsmith.it.Furniture.configMap;
import static dev.nsmith.it.Furniture.configMapNamed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.ControlPlane;
import dev.nsmith.harness.Reply;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.StandInWebhook;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The requests that Velero and OpenShift really send. */
class PlatformsIT {
    private static final String EXCLUDE = "--exclude-namespaces=openshift-*";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private static final Furniture furniture = new Furniture(cluster);
    private static Api api;
    private static Api alice;
    private static Serve serve;

    @BeforeAll
    static void install() {
        api = cluster.api();
        cluster.install(EXCLUDE, "--failure-policy=Fail");
        serve = cluster.serve(EXCLUDE);
        alice = cluster.tenant("alice");
        cluster.applyRule(
                "all",
                "{selector: {}, excludeNames: [^default$], annotations: {by: '${user}'}, resources: [%s]}"
                        .formatted(configMapNamed("ours")));
    }

    @Test
    void anAdministratorsCreateThatBringsARecordIsARestore() {
        JsonNode backup = alice.dryRun().createNamespace("restored").body();

        Reply restored = api.create(asVeleroSends(backup));

        assertThat(restored.annotations()).containsEntry("by", "alice");
        furniture.awaitEvent("restored", "Warning WaitingForRestore");
        alice.label("restored", "edited=meanwhile");
        cluster.audit().awaitQuiet();
        assertThat(api.exists(configMap("restored", "ours"))).isFalse();
    }

    @Test
    void aRestoreWhoseRecordNamesNoCreatorGetsNone() {
        Reply restored = api.create("""
                {apiVersion: v1, kind: Namespace, metadata: {name: old, annotations: {nsmith.dev/managed: '{"version":1,"namespace":"old"}'}}}""");

        assertThat(restored.annotations()).doesNotContainKey("by");
    }

    @Test
    void ourOwnPatchInAReinvokedCreateIsNoRestore() {
        StandInWebhook later = StandInWebhook.mutating(
                api, "z-later", request -> StandInWebhook.patch("[{op: add, path: /metadata/labels/z, value: z}]"));
        try (later) {
            assertThat(api.createNamespace("reinvoked").annotations()).containsEntry("by", ControlPlane.ADMIN);
        }

        furniture.awaitObject(configMap("reinvoked", "ours"));
    }

    @Test
    void aTenantGetsNoHeadStartByTheLabelOrByARecord() {
        alice.createNamespace("labelled", "velero.io/restore-name=nightly");
        ObjectNode forged = asVeleroSends(api.dryRun()
                .createNamespace("forged", "velero.io/restore-name=nightly")
                .body());
        assertThat(forged.toString()).contains("restored");
        alice.create(forged);

        furniture.awaitObject(configMap("labelled", "ours"));
        furniture.awaitObject(configMap("forged", "ours"));
    }

    @Test
    void onlyOpenShiftsOwnServerIsBelievedAboutTheRequester() {
        String project =
                "{apiVersion: v1, kind: Namespace, metadata: {name: %s, annotations: {openshift.io/requester: bob}}}";
        Api server = api.as("system:serviceaccount:openshift-apiserver:openshift-apiserver-sa", "system:masters");

        assertThat(server.create(project.formatted("project")).annotations()).containsEntry("by", "bob");
        assertThat(alice.create(project.formatted("claimed")).annotations()).containsEntry("by", "alice");
        assertThat(api.create(project.formatted("by-admin")).annotations()).containsEntry("by", ControlPlane.ADMIN);
    }

    @Test
    void anExcludedPrefixIsLeftAloneByTheWebhookTheLeaderAndTheCommands() {
        String generated = api.create("{apiVersion: v1, kind: Namespace, metadata: {generateName: openshift-debug-}}")
                .name();
        serve.stop();
        api.createNamespace("openshift-console");
        serve.start();
        assertThat(api.createNamespace("openshift").annotations()).containsKey("by");
        furniture.awaitObject(configMap("openshift", "ours"));

        assertThat(cluster.nsmith("backfill").ok().err()).contains("openshift-*");
        assertThat(List.of(generated, "openshift-console"))
                .allMatch(name -> api.annotations(name).isEmpty());
        assertThat(api.dryRun()
                        .apply(Furniture.rule("named", "{includeNames: [^openshift-console$], labels: {a: b}}"))
                        .warnings())
                .anyMatch(warning -> warning.contains("openshift-console is excluded"));
    }

    /** Its name, labels, annotations and spec, and nothing else. */
    private static ObjectNode asVeleroSends(JsonNode backup) {
        ObjectNode namespace = backup.deepCopy();
        namespace.withObject("/metadata").retain("name", "labels", "annotations");
        return namespace.without("status");
    }
}
