package dev.nsmith.engine.certs;

import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Listeners;
import dev.nsmith.kube.model.Subscription;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate to serve, kept current. Each new one is announced to listeners, the log and the expiry gauge. */
public abstract class Certificates implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);

    final Metrics metrics;
    final WorkQueue<String> queue;
    private final Listeners listeners = new Listeners();
    private volatile @Nullable ServingCertificate certificate;
    private Subscription gauge = () -> {};

    Certificates(Metrics metrics) {
        this.metrics = metrics;
        this.queue = WorkQueue.of("certificates", 1, metrics, source -> refresh());
    }

    /** The queue's job: looks at the source, and serves what is there. */
    abstract void refresh();

    /** Whether one is loaded and, if it is our own, the registrations trust it. */
    public abstract boolean isReady();

    /** Empty until the first one is loaded, and never after. */
    public Optional<ServingCertificate> current() {
        return Optional.ofNullable(certificate);
    }

    public Subscription onChange(Runnable listener) {
        return listeners.add(listener);
    }

    @Override
    public void close() {
        queue.close();
    }

    final void serve(ServingCertificate next) {
        if (current().filter(current -> current.chain().equals(next.chain())).isPresent()) {
            return;
        }
        certificate = next;
        Instant expiry = next.expiry();
        gauge.close();
        gauge = metrics.observe(Metrics.Gauge.CERTIFICATE_EXPIRY, List.of(), expiry::getEpochSecond);
        if (expiry.isBefore(Instant.now())) {
            LOG.warn("the serving certificate expired at {}; the API server will refuse it", expiry);
        } else {
            LOG.info("serving a certificate for {}, valid until {}", next.hosts(), expiry);
        }
        listeners.tell();
    }
}
