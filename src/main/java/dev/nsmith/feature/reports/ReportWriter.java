package dev.nsmith.feature.reports;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.objects.Compliance;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.Rehearsal;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.Watch;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a namespace's report once the leader is done with that namespace, and only if a result has changed. */
final class ReportWriter implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(ReportWriter.class);

    /** Lets the caches see the leader's own writes first. */
    private static final Duration BATCH = Duration.ofMillis(500);

    private final Engine engine;
    private final Sync sync;
    private final WorkQueue<String> queue;
    private final List<Watch<PolicyReport>> watches;
    private final List<Subscription> parts = new ArrayList<>();

    ReportWriter(Engine engine, Sync sync) {
        this.engine = engine;
        this.sync = sync;
        this.watches = PolicyReport.KINDS.stream()
                .map(kind -> sync.cluster().watch(Selection.all(kind).named(Settings.NAME), PolicyReport::from))
                .toList();
        this.queue = new WorkQueue<>("reports", 4, sync.metrics(), this::look);
        Watch<CachedNamespace> namespaces = engine.caches().namespaceWatch();
        parts.addAll(
                List.of(queue, sync.memories().onSynced(this::request), follow(namespaces, CachedNamespace::name)));
        for (Watch<PolicyReport> watch : watches) {
            parts.addAll(
                    List.of(watch, watch.onStatusChange(this::everything), follow(watch, PolicyReport::namespace)));
        }
        everything();
    }

    @Override
    public void close() {
        Subscription.all(parts).close();
    }

    private <T> Subscription follow(Watch<T> watch, Function<T, String> namespaceOf) {
        return watch.store().listen((before, after) -> request(namespaceOf.apply(Store.latest(before, after))));
    }

    private void everything() {
        if (watches.stream().allMatch(watch -> watch.status() == CacheStatus.MISSING)) {
            LOG.warn("writing no reports until the cluster serves one of {}", PolicyReport.KINDS);
        }
        engine.caches().all().forEach(namespace -> request(namespace.name()));
    }

    private void request(String namespace) {
        queue.addAfter(namespace, BATCH);
    }

    /** Whatever it does not wait for asks again when it is over. */
    private WorkQueue.Result look(String name) {
        Caches caches = engine.caches();
        Resource resource = watches.stream()
                .filter(watch -> watch.status() != CacheStatus.MISSING)
                .findFirst()
                .flatMap(Watch::syncedResource)
                .orElse(null);
        CachedNamespace cached = caches.get(name);
        if (resource == null
                || cached == null
                || cached.terminating()
                || !caches.isSynced()
                || !engine.rules().isSynced()
                || !sync.memories().isAtRest(name)) {
            return WorkQueue.Result.DONE;
        }
        Namespace namespace = caches.whole(cached).orElse(null);
        if (namespace == null) {
            return WorkQueue.Result.RETRY;
        }

        Rehearsal rehearsal = sync.observer().rehearsal(engine.facts().writtenBy(Facts.Writer.NSMITH), caches);
        Diff diff = rehearsal.of(namespace);
        if (diff.awaitsAList()) {
            return WorkQueue.Result.RETRY;
        }
        List<RuleResult> results = Compliance.of(diff, rehearsal.unmetToday(namespace));
        for (Watch<PolicyReport> watch : watches) {
            watch.syncedResource()
                    .ifPresent(served -> store(
                            served,
                            watch.store().get(name, Settings.NAME),
                            diff.plan().after(),
                            served.equals(resource) ? results : List.of()));
        }
        return diff.all(ObjectAction.Read.class).isEmpty() ? WorkQueue.Result.DONE : WorkQueue.Result.RETRY;
    }

    private void store(
            Resource resource, @Nullable PolicyReport stored, Namespace namespace, List<RuleResult> results) {
        ObjectNode wanted = PolicyReport.manifest(resource.kind(), namespace, results);
        if (stored == null) {
            if (!results.isEmpty()) {
                sync.cluster().create(resource, wanted);
            }
        } else if (!stored.isOurs()) {
            String message = "someone else made " + resource.kind().name() + " " + Settings.NAME
                    + ", so it is left alone; delete it";
            sync.events().warn(EventRecorder.InvolvedObject.of(namespace), Problem.of(Reason.FOREIGN_OBJECT, message));
        } else if (results.isEmpty()) {
            sync.cluster().delete(resource, stored.identity());
        } else if (!stored.digest().equals(PolicyReport.from(wanted).digest())) {
            wanted.withObjectProperty("metadata").setAll(stored.identity().withObjectProperty("metadata"));
            sync.cluster().update(resource, wanted);
        }
    }
}
