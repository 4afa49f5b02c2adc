package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.EventRecorder;
import dev.nsmith.engine.EventRecorder.InvolvedObject;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.Store;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The leader's work on each TreeQuota: its shares at once, and its status, Events and metrics a moment later. */
final class QuotaController implements Subscription {

    private static final Duration SHARES_BATCH = Duration.ofMillis(50);

    /** Each write costs a raise that is under way another try. */
    private static final Duration STATUS_BATCH = Duration.ofMillis(500);

    private record Name(String namespace, String name) {}

    /** What is reported of one TreeQuota, so that it can be withdrawn. */
    private record Reported(Subscription series, Map<InvolvedObject, Problem> problems) {}

    private final Sync sync;
    private final Caches caches;
    private final Holdings holdings;
    private final EventRecorder events;
    private final WorkQueue<Name> shares;
    private final WorkQueue<Name> statuses;
    private final Map<Name, Reported> reported = new ConcurrentHashMap<>();
    private final Subscription parts;

    QuotaController(Sync sync, Caches caches, Holdings holdings, ShareWriter writer, Duration grace) {
        Instant rolloutEnds = Instant.now().plus(grace);
        ShareKeeper keeper = new ShareKeeper(sync.cluster(), caches, holdings, writer, rolloutEnds);
        this.sync = sync;
        this.caches = caches;
        this.holdings = holdings;
        this.events = new EventRecorder(sync.cluster(), sync.metrics(), Settings.NAME + "-tree-quotas");
        this.shares = WorkQueue.of(
                "tree-shares",
                2,
                sync.metrics(),
                name -> find(name).filter(quota -> holdings.isSynced()).ifPresent(keeper::keep));
        this.statuses = WorkQueue.of("tree-quotas", 2, sync.metrics(), this::report);
        this.parts = Subscription.all(List.of(
                events,
                shares,
                statuses,
                caches.inputs().listen(update -> {
                    if (update.item() instanceof TreeQuota quota) {
                        request(quota);
                        over(quota.namespace());
                    }
                }),
                holdings.watch.store().listen((before, after) -> {
                    if (before != null && after != null) {
                        keeper.saw(before, after);
                    }
                    over(Store.latest(before, after).namespace());
                }),
                caches.namespaceWatch()
                        .store()
                        .listen((before, after) -> Stream.of(before, after)
                                .filter(Objects::nonNull)
                                .forEach(this::over)),
                holdings.watch.onStatusChange(this::everything),
                caches.onGeneralChange(this::everything)));
        everything();
        CompletableFuture.delayedExecutor(grace.toMillis() + 1, TimeUnit.MILLISECONDS)
                .execute(this::everything);
    }

    @Override
    public void close() {
        parts.close();
        reported.values().forEach(last -> last.series.close());
    }

    private void everything() {
        caches.inputs().of(TreeQuotas.ALL).all().forEach(this::request);
    }

    private void over(String namespace) {
        holdings.quotasOver(namespace).forEach(this::request);
    }

    /** Also where it was before a move. */
    private void over(CachedNamespace namespace) {
        holdings.quotasOver(namespace).forEach(this::request);
    }

    private void request(TreeQuota quota) {
        Name name = new Name(quota.namespace(), quota.name());
        shares.addAfter(name, SHARES_BATCH);
        statuses.addAfter(name, STATUS_BATCH);
    }

    private Optional<TreeQuota> find(Name name) {
        return caches.inputs()
                .in(TreeQuotas.ALL, name.namespace)
                .filter(quota -> quota.name().equals(name.name))
                .findAny();
    }

    private void report(Name name) {
        TreeQuota quota = find(name).orElse(null);
        if (quota == null) {
            tell(name, List.of(), Map.of());
        }
        if (quota == null || !holdings.isSynced()) {
            return;
        }
        QuotaStatus status = new QuotaStatus(holdings.budgetOf(quota));
        Map<InvolvedObject, Problem> problems = new HashMap<>();
        InvolvedObject subject = new InvolvedObject(TreeQuota.RESOURCE.kind(), name.namespace, name.name, quota.uid());
        status.overBudget().ifPresent(problem -> problems.put(subject, problem));
        status.withoutShare()
                .forEach((member, problem) -> Optional.ofNullable(caches.get(member))
                        .ifPresent(namespace -> problems.put(InvolvedObject.of(namespace), problem)));
        List<Subscription> series = new ArrayList<>();
        Map.of("hard", quota.hard(), "used", status.used())
                .forEach((type, amounts) -> amounts.forEach((resource, amount) -> series.add(sync.metrics()
                        .observe(
                                TreeQuotas.GAUGE,
                                List.of(name.namespace, name.name, resource, type),
                                amount::doubleValue))));
        tell(name, series, problems);

        ObjectNode present = quota.status() instanceof ObjectNode stored ? stored.deepCopy() : Json.object();
        present.remove(ShareWriter.LAST_RAISE);
        Json.statusPatch(present, status.toJson(Instant.now()))
                .ifPresent(patch -> sync.cluster().patchStatus(TreeQuota.RESOURCE, name.namespace, name.name, patch));
    }

    /** Nested TreeQuotas can each have a problem with one namespace, and the recorder must be told of all at once. */
    private synchronized void tell(Name name, List<Subscription> series, Map<InvolvedObject, Problem> problems) {
        Reported last = series.isEmpty()
                ? reported.remove(name)
                : reported.put(name, new Reported(Subscription.all(series), problems));
        Set<InvolvedObject> subjects = new HashSet<>(problems.keySet());
        if (last != null) {
            last.series.close();
            subjects.addAll(last.problems.keySet());
        }
        subjects.forEach(subject -> events.problems(
                subject,
                reported.values().stream()
                        .flatMap(each -> Stream.ofNullable(each.problems.get(subject)))
                        .toList()));
    }
}
