package dev.nsmith.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nsmith.bench.Scorecard.Target;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

class BenchTest {
    @Test
    void refusesEveryUrlButALoopbackAddress() {
        // An endpoint only parses its URL; nothing here connects.
        for (String url : List.of(
                "https://webhook.invalid:8443/",
                "https://127.0.0.1.invalid:8443/",
                "https://127.0.0.1:8443@webhook.invalid:8443/",
                "https://192.0.2.1:8443/",
                "http://127.0.0.1:8443/")) {
            assertThatThrownBy(() -> new Address(URI.create(url), "")).hasMessageContaining("loopback address");
        }
        assertThat(new Address(URI.create("https://127.0.0.1:8443"), "").path()).isEqualTo("/");
        assertThat(new Address(URI.create("https://[::1]:8443/mutate"), "").path())
                .isEqualTo("/mutate");
    }

    @Test
    void judgesTheMedianAndShowsTheRange() {
        Scorecard card = new Scorecard();
        List.of(9.0, 1.25, 1.0).forEach(value -> card.add("Time", value, Target.atMost(1.5)));
        assertThat(card.allMet()).isTrue();

        List.of(0.1, 0.7).forEach(value -> card.add("Share", value, Target.atLeast(0.5)));
        assertThat(card.allMet()).isFalse();
        assertThat(card.table())
                .contains("| Time | 1.25 | 1 to 9 | at most 1.50: met |")
                .contains("| Share | 0.40 | 0.10 to 0.70 | at least 0.50: **missed** |");
    }
}
