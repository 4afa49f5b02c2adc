package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.AuditEvent;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Trees;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Starts on what an earlier release stored, as {@link UpgradeFixtures} wrote it down. */
class UpgradeIT {
    private static final String SECRET = Api.NAMESPACES + "/nsmith-system/secrets/nsmith-tls";

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    @Test
    void nothingChangesAndTakingBackStillWorks() throws IOException, CertificateException {
        Api api = cluster.api();
        JsonNode stored = Trees.parse(Files.readString(Path.of("src/test/resources/upgrade/6a961ee.json")));
        UpgradeFixtures.install(cluster);
        stored.properties().forEach(entry -> cluster.controlPlane().store(entry.getKey(), entry.getValue()));
        JsonNode certificates = api.get(SECRET).path("data");
        Audit.Mark start = cluster.audit().mark();

        cluster.nsmith("plan").with(UpgradeFixtures.FLAGS).ok();
        cluster.serve(UpgradeFixtures.FLAGS[0], "--take-back-after=1s");
        cluster.applyRule("probe", "{includeNames: [^nothing$]}");
        cluster.audit().assertAtRest();

        assertThat(api.get(SECRET).at("/data/ca.key")).isEqualTo(certificates.path("ca.key"));
        assertThat(cluster.audit().writesSince(start))
                .filteredOn(write -> !write.resource().endsWith("webhookconfigurations")
                        && !List.of("probe", "nsmith-exclusions").contains(write.name())
                        && !write.resource().equals("namespacerules/status"))
                .extracting(AuditEvent::resource)
                .isEqualTo(isDueForRenewal(certificates.path("tls.crt")) ? List.of("secrets") : List.of());

        // A status may gain fields.
        for (String rule : List.of("teams", "adopting", "lasting")) {
            assertThat(api.get(Api.RULES + "/" + rule).path("status").properties())
                    .containsAll(stored.path("/registry/nsmith.dev/namespacerules/" + rule)
                            .path("status")
                            .properties());
        }

        cluster.kubectl("delete", "nsrule", "--all").ok();

        await().untilAsserted(() -> {
            assertThat(api.labels("team-old"))
                    .isEqualTo(Map.of("kubernetes.io/metadata.name", "team-old", "tier", "silver", "mine", "kept"));
            assertThat(api.annotations("team-old")).isEmpty();
            assertThat(api.labels("team-new"))
                    .containsKeys("lasting", "corp")
                    .doesNotContainKeys("tier", "team", "env", "cost");
            assertThat(api.annotations("team-new")).doesNotContainKeys("by", "note");
            assertThat(cluster.kubectl("get", "cm,quota,netpol,sa,rolebindings", "-A", "-l", Furniture.MARK, "-o=name")
                            .ok()
                            .out()
                            .lines())
                    .containsExactlyInAnyOrder(
                            "configmap/seed", "configmap/seed", "configmap/shared", "configmap/lasting");
        });
        assertThat(api.get(Furniture.configMap("team-old", "shared"))
                        .at("/data/theirs")
                        .asText())
                .isEqualTo("kept");
    }

    /** The fixture ages, and any release renews a serving certificate in its last 90 days. */
    private static boolean isDueForRenewal(JsonNode pem) throws IOException, CertificateException {
        X509Certificate certificate = (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(pem.binaryValue()));
        return certificate.getNotAfter().toInstant().isBefore(Instant.now().plus(Duration.ofDays(90)));
    }
}
