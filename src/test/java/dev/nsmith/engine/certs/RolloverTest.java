package dev.nsmith.engine.certs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.config.Pem;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class RolloverTest {
    private final X509Certificate oldCa = Issuer.authority(Instant.now()).certificate();
    private final X509Certificate newCa = Issuer.authority(Instant.now()).certificate();
    private final Rollover replica = new Rollover();

    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private JsonNode registration = blank();

    @Test
    void trustsBothThenSwitchesThenDropsTheOldCa() throws Exception {
        assertThat(pass(replica, oldCa)).isTrue();
        now = now.plus(Duration.ofDays(1));

        assertThat(pass(replica, newCa)).isFalse();
        assertThat(bundle()).containsExactlyInAnyOrder(oldCa, newCa);

        now = now.plus(replica.nextCheck(now));
        assertThat(pass(replica, newCa)).isTrue();
        assertThat(bundle()).containsExactlyInAnyOrder(oldCa, newCa);

        now = now.plus(replica.nextCheck(now));
        pass(replica, newCa);
        assertThat(bundle()).containsExactly(newCa);
    }

    @Test
    void aReplicaThatStartsLaterKeepsTheCaThatOthersStillServe() throws Exception {
        pass(replica, oldCa);

        assertThat(pass(new Rollover(), newCa)).isTrue();
        assertThat(bundle()).containsExactlyInAnyOrder(oldCa, newCa);
    }

    @Test
    void aBundleBlankedBeforeTheSwitchGetsBothAgain() throws Exception {
        pass(replica, oldCa);
        pass(replica, newCa);
        registration = blank();

        pass(replica, newCa);
        assertThat(bundle()).containsExactlyInAnyOrder(oldCa, newCa);
    }

    /** What a replica does with the CA that it finds in the Secret; true if it then serves under it. */
    private boolean pass(Rollover rollover, X509Certificate stored) {
        Rollover.Trust trust = rollover.trustFor(stored, now);
        registration = new Registration(Resource.MUTATING_WEBHOOKS, registration)
                .patchToTrust(trust)
                .orElse(registration);
        return rollover.maySwitchTo(stored, now);
    }

    private List<X509Certificate> bundle() throws GeneralSecurityException {
        return Pem.certificates(Pem.fromBase64(
                registration.at("/webhooks/0/clientConfig/caBundle").asText()));
    }

    private static JsonNode blank() {
        return Json.parse("{\"metadata\": {\"resourceVersion\": \"1\"}, \"webhooks\": [{\"clientConfig\": {}}]}");
    }
}
