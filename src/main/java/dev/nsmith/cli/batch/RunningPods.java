package dev.nsmith.cli.batch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks Pod Security admission which Pods a level would refuse. It answers a dry run of a change of the level with warnings. */
final class RunningPods {
    private static final String RULE = "PodSecurity";

    /** Kubernetes takes a version that it does not know yet for the latest. */
    private static final String FAR_AHEAD = "v1.9999";

    private final Cluster cluster;
    private long serverMinor = -1;

    RunningPods(Cluster cluster) {
        this.cluster = cluster;
    }

    /** For the changes that a plan makes to a namespace. */
    List<Problem> refusedAfter(String namespace, List<Change> changes) {
        Map<Key, @Nullable String> labels = new HashMap<>();
        for (Change change : changes) {
            if (List.of(PodSecurity.ENFORCE, PodSecurity.VERSION).contains(change.key())) {
                labels.put(change.key(), change.to());
            }
        }
        try {
            List<String> warnings = labels.isEmpty() ? List.of() : ask(namespace, labels);
            return warnings.stream()
                    .map(warning -> Problem.of(Reason.POD_SECURITY, warning))
                    .toList();
        } catch (ApiException e) {
            return List.of(
                    Problem.of(Reason.POD_SECURITY, "could not try the new Pod Security level: " + e.getMessage()));
        }
    }

    /** Empty if it enforces none. */
    Optional<RuleResult> breakingTheLevelOf(Namespace namespace) {
        PodSecurity level = PodSecurity.of(namespace);
        try {
            return level.level() == 0 ? Optional.empty() : Optional.of(judge(namespace, level));
        } catch (ApiException e) {
            return Optional.of(skipped(namespace, e.getMessage()));
        }
    }

    /** Pods are looked at only when the level or its version changes, so this names the same version in other words. */
    private RuleResult judge(Namespace namespace, PodSecurity level) {
        String version = namespace.get(PodSecurity.VERSION);
        if (level.minor() < serverMinor()) {
            return skipped(namespace, "its level is pinned to " + version + ", for which Kubernetes has no other name");
        }
        String synonym = FAR_AHEAD.equals(version) ? "latest" : FAR_AHEAD;
        List<String> warnings = ask(namespace.name(), Collections.singletonMap(PodSecurity.VERSION, synonym));
        List<String> pods = warnings.stream()
                .dropWhile(warning -> !warning.startsWith("existing pods in namespace"))
                .skip(1)
                .toList();
        if (!pods.isEmpty()) {
            String why = "the level " + namespace.get(PodSecurity.ENFORCE) + " would refuse the Pods "
                    + String.join("; ", pods);
            return RuleResult.failed(namespace.name(), RULE, Problem.of(Reason.POD_SECURITY, why));
        }
        return warnings.stream()
                .filter(warning -> warning.matches("(?s).*Pod ?Security.*"))
                .findFirst()
                .map(doubt -> skipped(namespace, doubt))
                .orElse(RuleResult.passed(namespace.name(), RULE));
    }

    private synchronized long serverMinor() {
        if (serverMinor < 0) {
            serverMinor = cluster.discovery().minorVersion();
        }
        return serverMinor;
    }

    private List<String> ask(String namespace, Map<Key, @Nullable String> labels) {
        ObjectNode patch = Json.object();
        labels.forEach((key, value) -> patch.withObject("/metadata/labels").put(key.name(), value));
        return cluster.tryPatch(Resource.NAMESPACES, namespace, patch, Settings.PLAN_FIELD_MANAGER);
    }

    private static RuleResult skipped(Namespace namespace, String why) {
        String message = "its Pods were not checked: " + why;
        return new RuleResult(
                namespace.name(), RULE, RuleResult.Outcome.SKIP, Reason.NOT_VALIDATED.toString(), message);
    }
}
