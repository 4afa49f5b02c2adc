package dev.nsmith.feature.treequotas;

import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.webhook.AdmissionRequest;
import dev.nsmith.engine.webhook.AdmissionResponse;
import dev.nsmith.engine.webhook.Endpoint;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Shape;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers {@code /tree-quotas}. It sees a request before any quota is charged, and makes room for it in the namespace's share or
 * refuses it. What it cannot judge it admits, since the admission policy holds each namespace to its share anyway.
 */
record ShareGranter(Cluster cluster, Metrics metrics, Holdings holdings, ShareWriter writer) implements Endpoint {
    private static final Logger LOG = LoggerFactory.getLogger(ShareGranter.class);
    private static final Shape SHAPE = AdmissionRequest.review(Charge.SHAPE, Charge.SHAPE);

    /** Of the registration's three seconds. */
    private static final Duration TIME = Duration.ofMillis(2500);

    @Override
    public Shape shape() {
        return SHAPE;
    }

    @Override
    public AdmissionResponse answer(AdmissionRequest review) {
        String name = review.namespace();
        Map<String, BigDecimal> charge = review.overLimit().isEmpty()
                ? Charge.of(review.kind(), review.object(), review.oldObject())
                : new TreeMap<>();
        List<TreeQuota> quotas = holdings.quotasOver(name);
        charge.keySet()
                .removeIf(resource -> !Charge.isForeseen(resource)
                        || quotas.stream().noneMatch(quota -> quota.hard().containsKey(resource)));
        Instant deadline = Instant.now().plus(Collections.min(List.of(TIME, review.timeLeft())));
        while (!charge.isEmpty() && holdings.isSynced() && Instant.now().isBefore(deadline)) {
            AdmissionResponse answer = fromTheCache(review, charge).orElse(null);
            if (answer != null) {
                return answer;
            }
            try {
                BooleanSupplier stillNeeded = () ->
                        !holdings.fits(name, charge) && refusal(name, charge).isEmpty();
                writer.move(
                        cluster, name, deadline, stillNeeded, (transfer, taker) -> transfer.forRequest(taker, charge));
            } catch (ApiException e) {
                if (!e.isStale()) {
                    metrics.failed("admission");
                    LOG.warn("cannot enlarge the share of namespace {}: {}", name, e.getMessage());
                    break;
                }
            }
        }
        return AdmissionResponse.allow(review);
    }

    /** Empty if the tree has room and the share has not. */
    private Optional<AdmissionResponse> fromTheCache(AdmissionRequest review, Map<String, BigDecimal> charge) {
        String name = review.namespace();
        synchronized (holdings) {
            boolean fits = holdings.fits(name, charge);
            boolean proven = fits
                    && charge.keySet().stream().allMatch(holdings.of(name)::hasShare)
                    && holdings.quotasOver(name).stream().allMatch(holdings::isSound);
            Optional<String> refusal = proven ? Optional.empty() : refusal(name, charge);
            if (refusal.isPresent()) {
                return Optional.of(AdmissionResponse.refuse(review, 403, refusal.get()));
            }
            if (fits && !review.isDryRun()) {
                holdings.admitted(name, charge);
            }
            return fits || review.isDryRun() ? Optional.of(AdmissionResponse.allow(review)) : Optional.empty();
        }
    }

    private Optional<String> refusal(String name, Map<String, BigDecimal> charge) {
        return holdings.budgetsOf(holdings.quotasOver(name)).stream()
                .flatMap(budget -> budget.refusal(charge).stream())
                .findFirst();
    }
}
