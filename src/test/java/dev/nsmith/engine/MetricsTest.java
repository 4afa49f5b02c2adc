package dev.nsmith.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.kube.model.Subscription;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private static final String SERIES = "nsmith_cache_staleness_seconds{cache=\"a\"} ";

    private final Metrics metrics = new Metrics();

    @Test
    void aSeriesOfTwoWatchesShowsTheStalerAndLastsAsLongAsEither() throws IOException {
        Subscription ofEveryReplica = metrics.staleness("a", () -> 1);
        Subscription ofTheLeader = metrics.staleness("a", () -> 2);

        assertThat(scrape()).contains(SERIES + "2.0");
        ofTheLeader.close();
        assertThat(scrape()).contains(SERIES + "1.0");
        ofEveryReplica.close();
        assertThat(scrape()).doesNotContain("nsmith_cache_staleness_seconds");
    }

    private String scrape() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        metrics.writeTo(out);
        return out.toString(StandardCharsets.UTF_8);
    }
}
