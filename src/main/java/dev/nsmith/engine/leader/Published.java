package dev.nsmith.engine.leader;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.Grants;
import dev.nsmith.kube.Leadership;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import dev.nsmith.kube.model.Syntax;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the leader says of its installation, for the commands to read: a ConfigMap in nsmith's own namespace.
 *
 * @param features null if they are not known
 * @param rules where its rules come from: {@code cluster} or {@code files}
 * @param grants null if they are not known
 * @param isInstalled whether there is an installation, though perhaps in another namespace
 */
public record Published(
        List<String> excluded,
        @Nullable List<String> features,
        String rules,
        @Nullable Grants grants,
        boolean isInstalled) {
    private static final Logger LOG = LoggerFactory.getLogger(Published.class);
    private static final Resource CONFIG_MAPS = Resource.inNamespace("v1", "ConfigMap", "configmaps");
    private static final String NAME = "nsmith-exclusions";
    private static final Duration ASK_AGAIN = Duration.ofSeconds(3);

    /** Writes it now, and again soon after its grants change or someone edits it. */
    public static Subscription publish(Cluster cluster, Metrics metrics, Settings settings, boolean rulesFromFiles) {
        String features = String.join("\n", Feature.chosen(settings));
        WorkQueue<String> queue = WorkQueue.of("exclusions", 1, metrics, name -> {
            ObjectNode data = Json.object()
                    .put("namespaces", String.join("\n", settings.excluded()))
                    .put("features", features)
                    .put("rules", sourceOf(rulesFromFiles))
                    .put("grants", cluster.access().grants().rules().toString());
            ObjectNode map = cluster.get(CONFIG_MAPS, settings.ownNamespace(), name)
                    .orElseGet(() -> CONFIG_MAPS.kind().newObject(settings.ownNamespace(), name));
            if (!map.path("data").equals(data)) {
                map.set("data", data);
                cluster.save(CONFIG_MAPS, map);
            }
        });
        queue.add(NAME);
        queue.pollEvery(ASK_AGAIN, NAME);
        return queue;
    }

    /** Where nsmith is not installed, nothing is missed. */
    public static Published read(Cluster cluster, String ownNamespace) {
        JsonNode data = MissingNode.getInstance();
        String unreadable = "";
        try {
            data = cluster.get(CONFIG_MAPS, ownNamespace, NAME)
                    .map(map -> map.path("data"))
                    .orElse(data);
        } catch (ApiException e) {
            unreadable = e.getMessage();
        }
        boolean installed = data.has("features")
                || cluster.discovery().find(RuleParser.RESOURCE.kind()).isPresent();
        if (installed && !data.has("features")) {
            LOG.warn(
                    "{}; give the same --features, --exclude-namespaces and --namespace as serve has",
                    unreadable.isEmpty()
                            ? "serve has published no features in " + ownNamespace
                            : "cannot read what serve has published: " + unreadable);
        }
        return new Published(
                lines(data.path("namespaces")).stream()
                        .filter(Syntax::isExclusion)
                        .toList(),
                data.has("features") ? lines(data.path("features")) : null,
                data.path("rules").asText(sourceOf(false)),
                data.has("grants") ? new Grants(Json.parse(data.path("grants").asText())) : null,
                installed);
    }

    /** Whether a leader is at work on rules from that source. */
    public boolean isLedFor(boolean rulesFromFiles, Cluster cluster, String ownNamespace) {
        return rules.equals(sourceOf(rulesFromFiles))
                && isInstalled
                && Leadership.mayBeHeld(cluster, ownNamespace, Settings.NAME);
    }

    private static String sourceOf(boolean rulesFromFiles) {
        return rulesFromFiles ? "files" : "cluster";
    }

    private static List<String> lines(JsonNode text) {
        return text.asText()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
    }
}
