package dev.nsmith.engine.certs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a CA and a serving certificate in a Secret, and that CA in both registrations. Every replica runs this, with
 * no leader: each write has a precondition, and the loser of a race reads the winner's result.
 */
public final class SecretCertificates extends Certificates {
    private static final Logger LOG = LoggerFactory.getLogger(SecretCertificates.class);
    private static final String SECRET = "nsmith-tls";

    private final Cluster cluster;
    private final String namespace;
    private final List<Subscription> watches = new ArrayList<>();
    private final Rollover rollover = new Rollover();
    private volatile boolean trusted;
    private boolean registered = true;

    private SecretCertificates(Cluster cluster, Metrics metrics, Settings settings) {
        super(metrics);
        this.cluster = cluster.withTimeout(Duration.ofSeconds(10));
        this.namespace = settings.ownNamespace();
    }

    public static Certificates start(Cluster cluster, Metrics metrics, Settings settings) {
        SecretCertificates certificates = new SecretCertificates(cluster, metrics, settings);
        certificates.queue.add(SECRET);
        certificates.watch(Selection.all(Resource.SECRETS.kind())
                .in(settings.ownNamespace())
                .named(SECRET));
        certificates.watch(Selection.all(Resource.MUTATING_WEBHOOKS.kind()).named(Settings.NAME));
        certificates.watch(Selection.all(Resource.VALIDATING_WEBHOOKS.kind()).named(Settings.NAME));
        return certificates;
    }

    @Override
    public boolean isReady() {
        return trusted;
    }

    @Override
    public void close() {
        watches.forEach(Subscription::close);
        super.close();
    }

    private void watch(Selection selection) {
        Watch<String> watch = cluster.watch(selection, Json::resourceVersion);
        // The pause keeps a fight with another writer of caBundle slow.
        watch.onAnyChange(() -> queue.addAfter(SECRET, Duration.ofMillis(200)));
        watches.add(watch);
    }

    /** Reads live, and the registrations first: a patch that meets its precondition then never holds an outdated CA. */
    @Override
    void refresh() {
        List<Registration> registrations = Stream.of(Resource.MUTATING_WEBHOOKS, Resource.VALIDATING_WEBHOOKS)
                .flatMap(kind ->
                        cluster.get(kind, "", Settings.NAME).map(found -> new Registration(kind, found)).stream())
                .toList();
        Set<String> hosts = new TreeSet<>(
                registrations.stream().flatMap(Registration::hosts).toList());
        if (registered && hosts.isEmpty()) {
            LOG.warn("not ready: the cluster has no webhook configuration named nsmith; apply the installation again");
        }
        registered = !hosts.isEmpty();
        if (!registered) {
            trusted = false;
            return;
        }
        Credentials stored = store(hosts);
        X509Certificate authority = stored.authority().certificate();
        Rollover.Trust trust = rollover.trustFor(authority, Instant.now());
        registrations.forEach(registration -> publish(registration, trust));
        if (rollover.maySwitchTo(authority, Instant.now())) {
            serve(stored.serving());
        }
        trusted = true;
        queue.addAfter(SECRET, rollover.nextCheck(Instant.now()));
    }

    private Credentials store(Set<String> hosts) {
        ObjectNode blank = Resource.SECRETS.kind().newObject(namespace, SECRET).put("type", "kubernetes.io/tls");
        ObjectNode secret = cluster.get(Resource.SECRETS, namespace, SECRET).orElse(blank);
        Credentials credentials = Credentials.from(secret.path("data"), hosts, Instant.now());
        credentials.renewal().ifPresent(renewal -> {
            secret.withObjectProperty("data").setAll(credentials.data());
            cluster.save(Resource.SECRETS, secret);
            LOG.info("Secret {}/{}: stored {}", namespace, SECRET, renewal);
        });
        return credentials;
    }

    private void publish(Registration registration, Rollover.Trust trust) {
        registration.patchToTrust(trust).ifPresent(patch -> {
            cluster.patch(registration.resource(), "", Settings.NAME, patch);
            LOG.info("{} {}: set caBundle", registration.resource().kind().name(), Settings.NAME);
        });
    }
}
