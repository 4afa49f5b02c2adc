package dev.nsmith.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.util.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.Lock;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Our Lease, for fabric8's elector. Its own lock would load the client's typed models. */
final class LeaseLock implements Lock {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseLock.class);
    private static final Resource LEASES = Resource.inNamespace("coordination.k8s.io/v1", "Lease", "leases");
    private static final DateTimeFormatter MICRO_TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSXXX", Locale.ROOT);

    /** A restarted container keeps its host name, and must not take its predecessor's Lease for its own. */
    private final String identity =
            Objects.requireNonNullElse(System.getenv("HOSTNAME"), Settings.NAME) + "_" + UUID.randomUUID();

    private final Cluster cluster;
    private final Metrics metrics;
    private final String namespace;
    private volatile ObjectNode lastRead = Json.object();
    private volatile long renewedAt;
    private volatile String trouble = "";

    LeaseLock(Cluster cluster, Metrics metrics, String namespace) {
        this.cluster = cluster;
        this.metrics = metrics;
        this.namespace = namespace;
    }

    /** Time since the last successful write was sent. */
    Duration age() {
        return Duration.ofNanos(System.nanoTime() - renewedAt);
    }

    @Override
    public @Nullable LeaderElectionRecord get(KubernetesClient unused) {
        Optional<ObjectNode> lease = call(() -> cluster.get(LEASES, namespace, Settings.NAME));
        if (lease.isEmpty()) {
            return null;
        }
        lastRead = lease.get();
        JsonNode spec = lease.get().path("spec");
        return new LeaderElectionRecord(
                spec.path("holderIdentity").asText(""),
                Duration.ofSeconds(spec.path("leaseDurationSeconds").asLong()),
                time(spec.path("acquireTime")),
                time(spec.path("renewTime")),
                spec.path("leaseTransitions").asInt());
    }

    @Override
    public void create(KubernetesClient unused, LeaderElectionRecord holder) {
        ObjectNode lease =
                Json.object().put("apiVersion", LEASES.kind().apiVersion()).put("kind", "Lease");
        lease.putObject("metadata").put("name", Settings.NAME).put("namespace", namespace);
        write(() -> cluster.create(LEASES, heldBy(holder, lease)));
    }

    /** The elector reads before each update, and that read's resourceVersion is the precondition. */
    @Override
    public void update(KubernetesClient unused, LeaderElectionRecord holder) {
        write(() -> cluster.update(LEASES, heldBy(holder, lastRead)));
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public String describe() {
        return "Lease " + namespace + "/" + Settings.NAME;
    }

    private void write(Supplier<ObjectNode> request) {
        long sentAt = System.nanoTime();
        lastRead = call(request);
        renewedAt = sentAt;
        trouble = "";
    }

    /** The elector tries again after its own kind of exception only, and its log is off. */
    private <T> T call(Supplier<T> request) {
        try {
            return request.get();
        } catch (ApiException e) {
            if (!e.isConflict()) {
                metrics.failed("lease");
                if (!e.getMessage().equals(trouble)) {
                    trouble = e.getMessage();
                    LOG.warn("{}: {}; will retry", describe(), trouble);
                }
            }
            throw new KubernetesClientException(e.getMessage(), e);
        }
    }

    private static ObjectNode heldBy(LeaderElectionRecord holder, ObjectNode lease) {
        lease.withObjectProperty("spec")
                .put("holderIdentity", holder.getHolderIdentity())
                .put("leaseDurationSeconds", holder.getLeaseDuration().toSeconds())
                .put("acquireTime", MICRO_TIME.format(holder.getAcquireTime()))
                .put("renewTime", MICRO_TIME.format(holder.getRenewTime()))
                .put("leaseTransitions", holder.getLeaderTransitions());
        return lease;
    }

    private static ZonedDateTime time(JsonNode field) {
        return ZonedDateTime.parse(field.asText("1970-01-01T00:00:00Z"));
    }
}
