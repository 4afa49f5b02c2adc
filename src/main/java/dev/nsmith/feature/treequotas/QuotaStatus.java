package dev.nsmith.feature.treequotas;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.engine.ReadyCondition;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Text;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a TreeQuota's status says of its budget. Pure. */
record QuotaStatus(TreeBudget budget) {
    private static final int MAX_USERS = 50;

    Map<String, BigDecimal> used() {
        Map<String, BigDecimal> used = new TreeMap<>(budget.quota().hard());
        used.replaceAll((resource, limit) -> budget.used(resource));
        return used;
    }

    ObjectNode toJson(Instant now) {
        TreeQuota quota = budget.quota();
        ObjectNode status = Json.object().put("summary", quota.describe(used()));
        status.set("hard", Quantities.toJson(quota.hard()));
        status.set("used", Quantities.toJson(used()));
        List<Holding> users = budget.members().stream()
                .filter(member -> partOf(member) > 0)
                .sorted(Comparator.comparingDouble(this::partOf).reversed().thenComparing(Holding::namespace))
                .toList();
        users.stream().limit(MAX_USERS).forEach(member -> list(status, "usedBy", member));
        users.stream().filter(Holding::terminating).forEach(member -> list(status, "terminating", member));
        return condition().into(status, quota.generation(), quota.status(), now);
    }

    Optional<Problem> overBudget() {
        return budget.quota().overBudget(used());
    }

    /** By namespace, for those that cannot use what is free, since there is less than one for each. */
    Map<String, Problem> withoutShare() {
        Map<String, Problem> problems = new TreeMap<>();
        for (String resource : budget.quota().hard().keySet()) {
            if (!Charge.isForeseen(resource)
                    && budget.free(resource).signum() > 0
                    && budget.fairRoom(resource).signum() == 0) {
                String message = "it can have no more " + resource + ", since " + budget.quota()
                        + " has less than one left for each namespace; raise that limit";
                budget.members().stream()
                        .filter(member -> member.hasShare(resource)
                                && member.room(resource).signum() == 0)
                        .forEach(member -> problems.put(member.namespace(), Problem.of(Reason.NO_SHARE, message)));
            }
        }
        return problems;
    }

    private ReadyCondition condition() {
        TreeQuota quota = budget.quota();
        List<String> waiting = budget.members().stream()
                .filter(member -> !member.terminating())
                .filter(member -> member.counter() == null
                        || !member.counter().listed().containsAll(quota.hard().keySet())
                        || !quota.hard().keySet().stream().allMatch(member::hasShare))
                .map(Holding::namespace)
                .sorted()
                .toList();
        List<String> uncounted = quota.hard().keySet().stream()
                .filter(resource -> budget.members().stream()
                        .map(Holding::counter)
                        .anyMatch(counter -> counter != null
                                && counter.listed().contains(resource)
                                && !counter.used().containsKey(resource)))
                .toList();
        if (budget.members().isEmpty()) {
            return ReadyCondition.stalled(Reason.EXCLUDED.toString(), "nsmith never touches this namespace");
        }
        if (!quota.faults().isEmpty()) {
            return ReadyCondition.stalled(
                    Reason.INVALID.toString(),
                    quota.faults().entrySet().stream()
                            .map(fault -> "spec.hard[" + fault.getKey() + "]: " + fault.getValue())
                            .collect(Collectors.joining("; ")));
        }
        if (!uncounted.isEmpty()) {
            return ReadyCondition.stalled(
                    "NotCounted",
                    "Kubernetes does not count " + String.join(", ", uncounted)
                            + "; write a count like count/deployments.apps, and an extended resource like requests.nvidia.com/gpu");
        }
        if (!waiting.isEmpty()) {
            return new ReadyCondition(
                    false,
                    "Counting",
                    "ResourceQuota " + Counter.ID.name() + " does not count yet in "
                            + Text.count(waiting.size(), "namespace") + "; if that lasts, see kubectl get events -n "
                            + waiting.get(0));
        }
        Set<String> starved = withoutShare().keySet();
        String message = "limits " + Text.count(budget.members().size(), "namespace")
                + (starved.isEmpty()
                        ? ""
                        : "; there is no share left for " + starved.size() + ", such as "
                                + starved.iterator().next());
        return overBudget()
                .map(problem -> new ReadyCondition(true, problem.reason().toString(), problem.message()))
                .orElse(new ReadyCondition(true, "Enforced", message));
    }

    /** The largest part that it uses of any limit. */
    private double partOf(Holding member) {
        return budget.quota().hard().entrySet().stream()
                .mapToDouble(limit -> member.used(limit.getKey()).doubleValue()
                        / Math.max(limit.getValue().doubleValue(), 1e-9))
                .max()
                .orElse(0);
    }

    private void list(ObjectNode status, String field, Holding member) {
        Map<String, BigDecimal> used = new TreeMap<>(member.used());
        used.keySet().retainAll(budget.quota().hard().keySet());
        status.withArrayProperty(field)
                .addObject()
                .put("namespace", member.namespace())
                .set("used", Quantities.toJson(used));
    }
}
