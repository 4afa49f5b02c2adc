package dev.nsmith.engine.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.admission.Lookups;
import dev.nsmith.core.admission.ResourceAttributes;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.engine.Caches;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.Namespaces;
import dev.nsmith.engine.Watches;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One request's look-ups at the API server. If that does not answer in time, the cache stands in where it can. */
public record ApiLookups(Cluster cluster, Metrics metrics, Caches caches, JsonNode userInfo, long deadline)
        implements Lookups {
    private static final Logger LOG = LoggerFactory.getLogger(ApiLookups.class);

    private static final Duration EACH = Duration.ofSeconds(2);

    public ApiLookups(Cluster cluster, Metrics metrics, Caches caches, JsonNode userInfo, Duration time) {
        this(cluster, metrics, caches, userInfo, System.nanoTime() + time.toNanos());
    }

    @Override
    public Lookups as(String user) {
        JsonNode other = Json.tree(Map.of("username", user, "groups", List.of("system:authenticated")));
        return new ApiLookups(cluster, metrics, caches, other, deadline);
    }

    @Override
    public Optional<Boolean> allows(ResourceAttributes access) {
        ObjectNode spec = Json.object().put("user", userInfo.path("username").asText());
        Stream.of("uid", "groups", "extra")
                .filter(userInfo::has)
                .forEach(field -> spec.set(field, userInfo.get(field)));
        spec.set("resourceAttributes", Json.tree(access));
        return ask("a review of " + access, api -> api.access().allows(spec));
    }

    @Override
    public Optional<CachedNamespace> namespace(String name) {
        Optional<CachedNamespace> cached = Optional.ofNullable(caches.get(name));
        // Many requests at once, each with its own copy of a large one, would exhaust the heap.
        return cached.filter(CachedNamespace.Abridged.class::isInstance)
                .or(() -> ask("a read of " + name, api -> Namespaces.readBounded(api, name))
                        .orElse(cached));
    }

    @Override
    public Optional<Namespace> read(CachedNamespace.Abridged abridged) {
        return caches.read(abridged, Duration.ofNanos(deadline - System.nanoTime()));
    }

    @Override
    public List<String> children(String name) {
        return ask(
                        "a list of the children of " + name,
                        api -> api
                                .reading(Shape.of("name", "deletionTimestamp").under("metadata"))
                                .<CachedNamespace>list(
                                        Resource.NAMESPACES, "", Keys.PARENT.name() + "=" + name, Namespace::from)
                                .stream())
                .orElseGet(() -> caches.children(name))
                .filter(child -> !child.terminating() && !caches.settings().excludes(child.name()))
                .map(CachedNamespace::name)
                .sorted()
                .toList();
    }

    @Override
    public <T> List<T> list(Input<T> input, String namespace) {
        Watches inputs = caches.inputs();
        return inputs.resource(input)
                .filter(served -> inputs.status(input) == CacheStatus.SYNCED)
                .flatMap(served -> ask(
                        "a list of " + served + " in " + namespace,
                        api -> api.list(served, namespace, input.selection().label(), input::parse)))
                .orElseGet(() -> inputs.in(input, namespace).toList());
    }

    @Override
    public Optional<ObjectNode> get(Resource resource, String namespace, String name) {
        return ask("a read of " + resource + " " + name, api -> api.get(resource, namespace, name))
                .flatMap(found -> found);
    }

    private <T> Optional<T> ask(String what, Function<Cluster, T> call) {
        Duration timeout = Duration.ofNanos(Math.min(EACH.toNanos(), deadline - System.nanoTime()));
        try {
            return timeout.toMillis() <= 0 ? Optional.empty() : Optional.of(call.apply(cluster.withTimeout(timeout)));
        } catch (ApiException e) {
            metrics.failed("admission");
            LOG.warn("no answer to {}: {}", what, e.getMessage());
            return Optional.empty();
        }
    }
}
