package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Io;
import dev.nsmith.harness.Relay;
import dev.nsmith.harness.Serve;
import dev.nsmith.harness.Trees;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Here serve finds the API server as a Pod does, by its environment and a token file, and through a relay. */
class OutageIT {
    private static final String OWN = Api.NAMESPACES + "/nsmith-system";

    // With no watch cache, a resource version of namespaces expires as soon as etcd is compacted.
    @RegisterExtension
    static final ClusterExtension cluster =
            new ClusterExtension("--watch-cache-sizes=namespaces#0", "--etcd-compaction-interval=1s");

    private static Relay relay;
    private static Serve serve;

    @BeforeAll
    static void install() throws IOException {
        cluster.api().createNamespace("team-a");
        cluster.install();
        relay = new Relay(URI.create(cluster.controlPlane().url()).getPort());
        Path folder = cluster.controlPlane().folder();
        serve = cluster.newServe()
                .env("KUBECONFIG", folder.resolve("absent"))
                .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
                .env("KUBERNETES_SERVICE_PORT", relay.port())
                .env("KUBERNETES_CERTS_CA_FILE", folder.resolve("apiserver.crt"))
                .env("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", cluster.file("token", tokenBoundTo("first-token")))
                .start();
        assertARuleChangeTakesEffect("first");
    }

    @AfterAll
    static void closeTheRelay() throws IOException {
        relay.close();
    }

    @Test
    void outlivesTwentySecondsWithNoApiServerAndPicksUpATokenRotatedMeanwhile() throws Exception {
        Caller caller = Caller.registered(cluster, serve.port());
        String rotated = tokenBoundTo("second-token");
        // Revokes the first token. A running API server would go on accepting it from its cache for a while.
        cluster.api().delete(OWN + "/secrets/first-token");
        cluster.controlPlane().stopApiServer();
        cluster.file("token", rotated);

        await().during(Duration.ofSeconds(20))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> serve.status("/healthz") == 200 && serve.status("/readyz") == 200);

        assertThat(serve.metric("nsmith_leader")).isZero();
        assertThat(serve.metric("nsmith_cache_staleness_seconds", "NamespaceRule"))
                .isGreaterThan(15);
        String answer =
                caller.post("/mutate", Caller.reviewOfCreating("team-b")).body();
        assertThat(Trees.parse(answer).at("/response/patch").asText()).isNotEmpty();

        cluster.controlPlane().startApiServer();
        assertARuleChangeTakesEffect("after-the-outage");
        assertThat(serve.log()).doesNotContain("ERROR", rotated);
    }

    @Test
    void noticesThatItsConnectionsHaveGoneSilent() {
        relay.silence();

        assertARuleChangeTakesEffect("after-the-stall");

        assertThat(serve.log()).contains("cannot watch NamespaceRule");
        relay.cut();
        assertARuleChangeTakesEffect("settled");
    }

    @Test
    void listsAgainWhenItsResourceVersionHasExpired() {
        relay.silence();
        // Its own ServiceAccount bypasses the webhook, so only the watch can tell it.
        cluster.api().as(Audit.NSMITH).label("team-a", "phase-");
        String later = cluster.api()
                .label("kube-public", "touched=yes")
                .body()
                .at("/metadata/resourceVersion")
                .asText();
        String atThatVersion = Api.NAMESPACES + "?resourceVersionMatch=Exact&resourceVersion=" + later;
        await().until(() -> cluster.api()
                        .attempt()
                        .send("GET", atThatVersion, "application/json", "")
                        .status()
                == 410);
        assertThat(cluster.api().labels("team-a")).doesNotContainKey("phase");

        relay.cut();

        await().atMost(Io.PATIENCE).until(() -> cluster.api().labels("team-a").containsKey("phase"));
    }

    private static void assertARuleChangeTakesEffect(String phase) {
        cluster.applyRule("teams", "{includeNames: ['^team-'], labels: {phase: " + phase + "}}");
        await().atMost(Io.PATIENCE)
                .untilAsserted(() -> assertThat(cluster.api().labels("team-a")).containsEntry("phase", phase));
    }

    /** A token that is valid for as long as this Secret exists, as a Pod's is for as long as the Pod does. */
    private static String tokenBoundTo(String secret) {
        cluster.api()
                .create("{apiVersion: v1, kind: Secret, metadata: {namespace: nsmith-system, name: " + secret + "}}");
        String request = "{spec: {boundObjectRef: {apiVersion: v1, kind: Secret, name: " + secret + "}}}";
        return cluster.api()
                .send("POST", OWN + "/serviceaccounts/nsmith/token", "application/yaml", "---\n" + request)
                .body()
                .at("/status/token")
                .asText();
    }
}
