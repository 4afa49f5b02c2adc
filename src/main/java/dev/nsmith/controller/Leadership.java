package dev.nsmith.controller;

import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Settings;
import dev.nsmith.util.Subscription;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs some work on the one replica that holds the Lease. A replica that loses it stops that work and stands again. */
public final class Leadership implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    // The values of Kubernetes' own controllers. A leader gives up 5 s before anyone else may take over.
    private static final Duration LEASE = Duration.ofSeconds(15);
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofSeconds(2);

    private static final Executor ELECTOR_THREAD = Executors.newSingleThreadExecutor(Leadership::daemon);

    private final Cluster cluster;
    private final Metrics metrics;
    private final LeaseLock lock;
    private final Function<Cluster, Subscription> whileLeading;
    private final CompletableFuture<Boolean> closing = new CompletableFuture<>();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile Term term;

    private Leadership(
            Cluster cluster, Metrics metrics, Settings settings, Function<Cluster, Subscription> whileLeading) {
        this.cluster = cluster;
        this.metrics = metrics;
        this.lock = new LeaseLock(cluster.withTimeout(Duration.ofSeconds(4)), metrics, settings.ownNamespace());
        this.whileLeading = whileLeading;
        this.term = new Term();
    }

    /** The function starts the work, on a cluster that refuses its writes once the Lease is lost */
    public static Subscription start(
            Cluster cluster, Metrics metrics, Settings settings, Function<Cluster, Subscription> whileLeading) {
        Leadership leadership = new Leadership(cluster, metrics, settings, whileLeading);
        metrics.observe(Metrics.Gauge.LEADER, () -> leadership.term.isLeading() ? 1 : 0);
        daemon(leadership::run).start();
        return leadership;
    }

    /** Stops the work, and only then releases the Lease, so that a standby need not wait for it to expire. */
    @Override
    public void close() {
        closing.complete(true);
        term.over.complete(true);
        closed.completeOnTimeout(false, RENEW_DEADLINE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private void run() {
        for (; !closing.isDone(); term = new Term()) {
            term.run();
        }
        closed.complete(true);
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "leadership");
        thread.setDaemon(true);
        return thread;
    }

    /** One candidacy, and the leadership that may follow it. An elector can be used only once. */
    private final class Term {
        private final CompletableFuture<Boolean> won = new CompletableFuture<>();
        private final CompletableFuture<Boolean> over = new CompletableFuture<>();

        /** The age matters after a long pause of this process, before the elector has noticed anything. */
        boolean isLeading() {
            return won.isDone() && !over.isDone() && lock.age().compareTo(RENEW_DEADLINE) < 0;
        }

        void run() {
            LeaderCallbacks callbacks =
                    new LeaderCallbacks(() -> won.complete(true), () -> over.complete(true), leader -> {});
            LeaderElector elector = new LeaderElector(
                    cluster.client(),
                    new LeaderElectionConfig(lock, LEASE, RENEW_DEADLINE, RETRY, callbacks, false, Settings.NAME),
                    ELECTOR_THREAD);
            CompletableFuture<?> election = elector.start();
            // The elector can end without calling back.
            var unused = election.whenComplete((result, error) -> over.complete(true));
            CompletableFuture.anyOf(won, over).join();
            boolean failed = won.isDone() && !over.isDone() && !lead();
            election.cancel(true);
            if (won.isDone() && (failed || closing.isDone())) {
                release(elector);
            }
            if (failed) {
                closing.copy()
                        .completeOnTimeout(false, LEASE.toSeconds(), TimeUnit.SECONDS)
                        .join();
            }
        }

        /** False if the work failed, and another replica should get its turn. */
        private boolean lead() {
            LOG.info("leading: this replica holds {}", lock.describe());
            try {
                Subscription work = whileLeading.apply(cluster.gated(this::requireLeading));
                over.join();
                work.close();
                if (!closing.isDone()) {
                    LOG.warn("lost {}: still admitting, no longer reconciling", lock.describe());
                }
                return true;
            } catch (RuntimeException e) {
                over.complete(true);
                metrics.failed("lease");
                LOG.error("cannot do the leader's work; giving up {}", lock.describe(), e);
                return false;
            }
        }

        private void requireLeading() {
            if (!isLeading()) {
                throw new ApiException(503, "this replica no longer holds " + lock.describe());
            }
        }

        private void release(LeaderElector elector) {
            try {
                if (elector.release()) {
                    LOG.info("released {}", lock.describe());
                }
            } catch (KubernetesClientException e) {
                LOG.warn("cannot release {}; it expires within {} s", lock.describe(), LEASE.toSeconds());
            }
        }
    }
}
