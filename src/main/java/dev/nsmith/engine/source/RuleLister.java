package dev.nsmith.engine.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.rules.ParsedRule;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads NamespaceRules, and compiles each generation of one only once. */
public final class RuleLister {
    private final Cluster cluster;
    private final RuleParser parser;
    private final Map<String, StoredRule> compiled = new ConcurrentHashMap<>();
    private Optional<RuleSet> listed = Optional.empty();
    private long listedAt = System.nanoTime();

    public RuleLister(Cluster cluster, RuleParser parser) {
        this.parser = parser;
        this.cluster = cluster;
    }

    /** The rules as of some moment after this call began; empty without the CRD. Callers who queue up share a request. */
    public Optional<RuleSet> list() {
        long askedAt = System.nanoTime();
        synchronized (this) {
            if (askedAt - listedAt >= 0) {
                long sentAt = System.nanoTime();
                listed = ApiException.unlessNotFound(this::request);
                listedAt = sentAt;
            }
            return listed;
        }
    }

    StoredRule parse(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String uid = Json.uid(object);
        long generation = metadata.path("generation").asLong();
        return compiled.compute(
                Json.name(object),
                (name, last) -> new StoredRule(
                        name,
                        uid,
                        generation,
                        object.path("status"),
                        last != null && last.isAt(uid, generation) ? last.parsed() : parser.parse(object)));
    }

    void forget(String rule) {
        compiled.remove(rule);
    }

    private RuleSet request() {
        return ParsedRule.toRuleSet(cluster.list(
                RuleParser.RESOURCE, "", "", object -> parse(object).parsed()));
    }
}
