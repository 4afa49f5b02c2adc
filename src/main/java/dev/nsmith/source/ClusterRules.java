package dev.nsmith.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cluster.ApiException;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.cluster.Selection;
import dev.nsmith.cluster.Watch;
import dev.nsmith.model.CacheStatus;
import dev.nsmith.model.Resource;
import dev.nsmith.rules.ParsedRule;
import dev.nsmith.rules.RuleParser;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.util.Listeners;
import dev.nsmith.util.Subscription;
import dev.nsmith.util.UserError;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The cluster's NamespaceRules. An invalid one is known by name, and leaves the others working. */
public final class ClusterRules implements RuleSource {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterRules.class);
    private static final Resource DEFINITIONS =
            Resource.clusterScoped("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");

    private final Cluster cluster;
    private final Watch<StoredRule> watch;
    private final Listeners listeners = new Listeners();
    /** Null after a change, so that listing many rules builds one set and not one for each. */
    private volatile @Nullable RuleSet current;

    private ClusterRules(Cluster cluster, Watch<StoredRule> watch) {
        this.cluster = cluster;
        this.watch = watch;
    }

    public static ClusterRules start(Cluster cluster) {
        Map<String, StoredRule> compiled = new ConcurrentHashMap<>();
        ClusterRules rules = new ClusterRules(
                cluster, cluster.watch(Selection.all(Resource.RULES.kind()), object -> stored(object, compiled)));
        rules.watch.store().listen((before, after) -> {
            if (before != null && after == null) {
                compiled.remove(before.name());
            }
            if (before == null || after == null || !isAt(before, after.uid(), after.generation())) {
                rules.changed();
            }
        });
        rules.watch.onStatusChange(rules.listeners::tell);
        return rules;
    }

    /** The rules as they are now, for a command that makes one pass. */
    public static RuleSet read(Cluster cluster) {
        try {
            return ParsedRule.toRuleSet(cluster.list(Resource.RULES, "", "", RuleParser::parse));
        } catch (ApiException e) {
            if (e.isNotFound()) {
                throw new UserError(
                        "this cluster has no NamespaceRule CRD; give rules with --rules PATH, or install it with"
                                + " 'nsmith manifests | kubectl apply -f -'",
                        e);
            }
            throw e;
        }
    }

    public Watch<StoredRule> watch() {
        return watch;
    }

    @Override
    public RuleSet current() {
        RuleSet known = current;
        return known != null ? known : rebuild();
    }

    @Override
    public boolean isSynced() {
        return watch.status() == CacheStatus.SYNCED;
    }

    @Override
    public Subscription onChange(Runnable listener) {
        return listeners.add(listener);
    }

    /** Throws an {@link ApiException} if either read fails. */
    @Override
    public boolean confirmDeleted(String rule) {
        // The CRD is read last: if its deletion is what removed the rule, that shows by then.
        return cluster.get(Resource.RULES, "", rule).isEmpty() && isInstalled(cluster);
    }

    /** False if the CRD is gone or going. */
    public static boolean isInstalled(Cluster cluster) {
        return cluster.get(DEFINITIONS, "", Resource.RULES.toString())
                .filter(definition -> !definition.path("metadata").hasNonNull("deletionTimestamp"))
                .isPresent();
    }

    @Override
    public void close() {
        watch.close();
    }

    private synchronized RuleSet rebuild() {
        RuleSet known = current;
        if (known == null) {
            known = ParsedRule.toRuleSet(
                    watch.store().all().stream().map(StoredRule::parsed).toList());
            current = known;
        }
        return known;
    }

    private void changed() {
        // Waits for a rebuild that may have missed the change.
        synchronized (this) {
            current = null;
        }
        listeners.tell();
    }

    private static StoredRule stored(JsonNode object, Map<String, StoredRule> compiled) {
        JsonNode metadata = object.path("metadata");
        String name = metadata.path("name").asText();
        String uid = metadata.path("uid").asText();
        long generation = metadata.path("generation").asLong();
        StoredRule last = compiled.get(name);
        ParsedRule parsed = last != null && isAt(last, uid, generation) ? last.parsed() : compile(object);
        StoredRule stored = new StoredRule(name, uid, generation, object.path("status"), parsed);
        compiled.put(name, stored);
        return stored;
    }

    private static ParsedRule compile(JsonNode object) {
        ParsedRule parsed = RuleParser.parse(object);
        if (parsed.rule() == null) {
            LOG.warn("rule {} is invalid and not applied: {}", parsed.name(), parsed.describeErrors());
        }
        return parsed;
    }

    private static boolean isAt(StoredRule rule, String uid, long generation) {
        return rule.uid().equals(uid) && rule.generation() == generation;
    }
}
