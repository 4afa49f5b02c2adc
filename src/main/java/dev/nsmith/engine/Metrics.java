package dev.nsmith.engine;

import dev.nsmith.kube.Meter;
import dev.nsmith.kube.model.Subscription;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;

/** Every metric of one process. */
public final class Metrics implements Meter {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    /** Values that are read at each scrape. The labels are separated by spaces. */
    public record Gauge(String metric, String help, String labels) {
        public static final Gauge QUEUE_DEPTH =
                new Gauge("nsmith_queue_depth", "Keys that wait in a work queue", "queue");
        public static final Gauge CACHE_STALENESS =
                new Gauge("nsmith_cache_staleness_seconds", "Time since a cache was last known to be current", "cache");
        public static final Gauge LEADER = new Gauge("nsmith_leader", "1 on the replica that reconciles", "");
        public static final Gauge RULE_READY =
                new Gauge("nsmith_rule_ready", "1 if the rule can do all that it asks for", "rule");
        public static final Gauge RULE_NAMESPACES = new Gauge(
                "nsmith_rule_namespaces",
                "Namespaces that a rule matches, would change or has problems in",
                "rule state");
        public static final Gauge CERTIFICATE_EXPIRY =
                new Gauge("nsmith_certificate_expiry_timestamp_seconds", "When the serving certificate expires", "");
    }

    private record Reading(List<String> labels, DoubleSupplier value) {}

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Map<Gauge, Set<Reading>> gauges = new ConcurrentHashMap<>();

    private final Counter admissions = counter("nsmith_admissions_total", "Admission reviews answered", "result");
    private final Counter writes =
            counter("nsmith_writes_total", "Writes that the API server accepted", "resource", "verb");
    private final Counter errors = counter("nsmith_errors_total", "Failures, by the part that met them", "component");
    private final Counter conflicts = counter("nsmith_conflicts_total", "Changes that something else keeps undoing");
    private final Histogram admissionSeconds = Histogram.builder()
            .name("nsmith_admission_duration_seconds")
            .help("Time taken to answer an admission review")
            .classicOnly()
            .classicUpperBounds(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1, 5)
            .withoutExemplars()
            .register(registry);

    public Metrics() {
        // Prometheus shows no family without a series, and no increase for a series that starts at 1.
        errors.initLabelValues("admission");
    }

    /** Returns the readings that its scrapes show. */
    private Set<Reading> register(Gauge gauge) {
        Set<Reading> readings = ConcurrentHashMap.newKeySet();
        GaugeWithCallback.builder()
                .name(gauge.metric)
                .help(gauge.help)
                .labelNames(gauge.labels.isEmpty() ? new String[0] : gauge.labels.split(" ", -1))
                .callback(scrape -> readings.stream()
                        .collect(Collectors.toMap(Reading::labels, reading -> reading.value.getAsDouble(), Math::max))
                        .forEach((labels, value) -> scrape.call(value, labels.toArray(String[]::new))))
                .register(registry);
        return readings;
    }

    public void admitted(String result, long nanos) {
        admissions.labelValues(result).inc();
        admissionSeconds.observe(nanos / 1e9);
    }

    @Override
    public void wrote(String resource, String verb) {
        writes.labelValues(resource, verb).inc();
    }

    @Override
    public void failed(String component) {
        errors.labelValues(component).inc();
    }

    public void conflicted() {
        conflicts.inc();
    }

    @Override
    public Subscription queueDepth(String queue, DoubleSupplier keys) {
        return observe(Gauge.QUEUE_DEPTH, List.of(queue), keys);
    }

    @Override
    public Subscription staleness(String cache, DoubleSupplier seconds) {
        return observe(Gauge.CACHE_STALENESS, List.of(cache), seconds);
    }

    @Override
    public Subscription leading(DoubleSupplier oneOrZero) {
        return observe(Gauge.LEADER, List.of(), oneOrZero);
    }

    /** Of several values with the same labels, as from two watches of one kind, a scrape shows the highest. */
    public Subscription observe(Gauge gauge, List<String> labels, DoubleSupplier value) {
        Set<Reading> readings = gauges.computeIfAbsent(gauge, this::register);
        Reading reading = new Reading(labels, value);
        readings.add(reading);
        return () -> readings.remove(reading);
    }

    public void writeTo(OutputStream out) throws IOException {
        PrometheusTextFormatWriter.create().write(out, registry.scrape());
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }
}
