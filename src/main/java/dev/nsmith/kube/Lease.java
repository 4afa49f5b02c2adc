package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** Our side of the Lease. Another's claim is timed from when we saw it change, since clocks differ. */
final class Lease {
    // The values of Kubernetes' own controllers. A leader gives up 5 s before anyone else may take over.
    static final Duration DURATION = Duration.ofSeconds(15);
    static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);

    private static final Resource LEASES = Resource.inNamespace("coordination.k8s.io/v1", "Lease", "leases");
    private static final DateTimeFormatter MICRO_TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    /** A restarted container keeps its host name, and must not take its predecessor's Lease for its own. */
    private final String identity;

    private final Cluster cluster;
    private final String namespace;
    private final String name;
    private JsonNode lastSeen = Json.object();
    private long seenAt;
    private volatile long heldUntil = System.nanoTime();

    Lease(Cluster cluster, String namespace, String name) {
        this.name = name;
        this.identity = Objects.requireNonNullElse(System.getenv("HOSTNAME"), name) + "_" + UUID.randomUUID();
        this.cluster = cluster;
        this.namespace = namespace;
    }

    /** By the time, so that it is false after a long pause of this process, before anything else has noticed. */
    boolean isHeld() {
        return heldUntil - System.nanoTime() > 0;
    }

    /** By our own clock, with as long again for the difference to the holder's. */
    boolean looksHeld() {
        return cluster.get(LEASES, namespace, name)
                .map(lease -> lease.path("spec"))
                .filter(spec -> !spec.path("holderIdentity").asText("").isEmpty() && spec.hasNonNull("renewTime"))
                .filter(spec -> Instant.parse(spec.path("renewTime").asText())
                        .plus(DURATION.multipliedBy(2))
                        .isAfter(Instant.now()))
                .isPresent();
    }

    /** Acquires or renews it, unless another replica holds it. */
    void claim() {
        ObjectNode lease = cluster.get(LEASES, namespace, name)
                .orElseGet(() -> LEASES.kind().newObject(namespace, name));
        ObjectNode spec = lease.withObjectProperty("spec");
        long now = System.nanoTime();
        if (!spec.equals(lastSeen)) {
            lastSeen = spec.deepCopy();
            seenAt = now;
        }
        String time = MICRO_TIME.format(Instant.now());
        String holder = spec.path("holderIdentity").asText("");
        if (!holder.equals(identity)) {
            heldUntil = now;
            Duration term = Duration.ofSeconds(spec.path("leaseDurationSeconds").asLong());
            if (!holder.isEmpty() && now - seenAt < term.toNanos()) {
                return;
            }
            spec.put("acquireTime", time)
                    .put("leaseTransitions", spec.path("leaseTransitions").asInt(-1) + 1);
        }
        spec.put("holderIdentity", identity).put("renewTime", time).put("leaseDurationSeconds", DURATION.toSeconds());
        cluster.save(LEASES, lease);
        heldUntil = now + RENEW_DEADLINE.toNanos();
    }

    /** Returns whether it was ours to give up. */
    boolean release() {
        heldUntil = System.nanoTime();
        Optional<ObjectNode> ours = cluster.get(LEASES, namespace, name)
                .filter(lease -> lease.at("/spec/holderIdentity").asText().equals(identity));
        ours.ifPresent(lease -> {
            lease.withObjectProperty("spec").put("holderIdentity", "");
            cluster.update(LEASES, lease);
        });
        return ours.isPresent();
    }

    @Override
    public String toString() {
        return "Lease " + namespace + "/" + name;
    }
}
