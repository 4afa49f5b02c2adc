package dev.nsmith.kube;

import static dev.nsmith.kube.ApiPaths.encode;
import static dev.nsmith.kube.ApiPaths.path;
import static dev.nsmith.kube.ApiPaths.pathOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.config.Connection;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Shape;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes objects as JSON trees. Only what the server asks us to repeat is repeated, and every failure is an
 * {@link ApiException}. An empty namespace means a cluster-scoped object or, in a list, all namespaces.
 */
public final class Cluster implements AutoCloseable {

    /** The longest that one request waits out {@code Retry-After}. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    /** As in client-go. Unlike flow control, a fault may last, and a watch must then say so. */
    private static final int RETRIES_AFTER_FAULTS = 10;

    /** Otherwise the server drops a field that it does not know, and a typo can open up a NetworkPolicy. */
    private static final String OPTIONS = "?fieldValidation=Strict";

    /**
     * For patches, which hold no field of a user's making. An older CRD may know only part of a status, and a strict refusal
     * would quote the whole rule, secrets and all. It also spares the server a second parse.
     */
    private static final String LENIENT = "?fieldValidation=Ignore";

    final Http http;
    final Duration patience;
    final Meter meter;
    private final Runnable beforeWrite;
    private final @Nullable Grants limit;

    private Cluster(Http http, Duration patience, Meter meter, Runnable beforeWrite, @Nullable Grants limit) {
        this.http = http;
        this.patience = patience;
        this.meter = meter;
        this.beforeWrite = beforeWrite;
        this.limit = limit;
    }

    /** Connects, or says within seconds why it cannot. The program's name is the user agent and the field manager. */
    public static Cluster connect(String program, @Nullable Path kubeconfig, @Nullable String context, Meter meter) {
        // Longer than a write takes that waits for someone's slow webhook.
        Http http =
                new Http(new Connection(program, kubeconfig, context), Duration.ofSeconds(35), () -> {}, Shape.OBJECT);
        Cluster cluster = new Cluster(http, PATIENCE, meter, () -> {}, null);
        try {
            cluster.withTimeout(Duration.ofSeconds(8), PATIENCE).send("GET", "version", null);
            return cluster;
        } catch (ApiException e) {
            cluster.close();
            throw new UserError(
                    e.isTransient() ? e.getMessage() : "the API server refuses these credentials: " + e.getMessage(),
                    e);
        }
    }

    /** The same connection, for a caller who cannot wait: each request has this limit, and none is repeated. */
    public Cluster withTimeout(Duration timeout) {
        return withTimeout(timeout, Duration.ZERO);
    }

    Cluster withTimeout(Duration timeout, Duration newPatience) {
        return with(timeout, http.fence(), http.shape(), newPatience);
    }

    /** The same connection, with a check that follows every gate and may refuse the write by throwing. */
    public Cluster fenced(Runnable check) {
        return with(http.timeout(), check, http.shape(), patience);
    }

    /** The same connection, which builds this much of each object. Otherwise that is all but its managed fields. */
    public Cluster reading(Shape shape) {
        return with(http.timeout(), http.fence(), shape, patience);
    }

    private Cluster with(Duration timeout, Runnable fence, Shape shape, Duration newPatience) {
        return new Cluster(new Http(http.connection(), timeout, fence, shape), newPatience, meter, beforeWrite, limit);
    }

    /** The same connection, with one more gate, which may delay each write or refuse it by throwing. */
    public Cluster gated(Runnable gate) {
        Runnable gates = () -> {
            beforeWrite.run();
            gate.run();
        };
        return new Cluster(http, patience, meter, gates, limit);
    }

    /** The same connection, whose watches see no more than someone with those grants would. */
    public Cluster seeingOnly(@Nullable Grants others) {
        return new Cluster(http, patience, meter, beforeWrite, others);
    }

    /** The names that watches may see. The empty one stands for all. */
    Set<String> visible(Resource resource) {
        return limit == null ? Set.of("") : limit.listable(resource);
    }

    /**
     * Starts a watch in the background.
     *
     * @param parser picks the fields to keep, or gives null to ignore the object; listed objects may lack {@code kind}
     */
    public <T> Watch<T> watch(Selection selection, Function<JsonNode, @Nullable T> parser) {
        return new Watch<>(this, selection, parser).start();
    }

    public Discovery discovery() {
        return new Discovery(this);
    }

    public Access access() {
        return new Access(this);
    }

    public Optional<ObjectNode> get(Resource resource, String namespace, String name) {
        return find(path(resource, namespace, name));
    }

    /** Reads a page at a time, and keeps only what the parser makes of each object, unless that is null. */
    public <T> List<T> list(
            Resource resource, String namespace, String labelSelector, Function<JsonNode, @Nullable T> parser) {
        List<T> items = new ArrayList<>();
        new Listing(this, resource, Selection.all(resource.kind()).in(namespace).labelled(labelSelector))
                .list(parser, items);
        return items;
    }

    /** A POST has no name in its path, so where RBAC goes by name this is a server-side apply that cannot overwrite. */
    public ObjectNode create(Resource resource, JsonNode object) {
        if (!resource.names().isEmpty()) {
            ObjectNode onlyNew = object.deepCopy();
            onlyNew.withObjectProperty("metadata").put("resourceVersion", "1");
            return write("create", Http.APPLY, resource, pathOf(resource, object), onlyNew);
        }
        return write("create", "POST", resource, path(resource, Json.namespace(object)), object);
    }

    /** What {@link #create} would return or throw. Stores nothing. */
    public ObjectNode tryCreate(Resource resource, JsonNode object) {
        return send("POST", path(resource, Json.namespace(object)) + OPTIONS + "&dryRun=All", object);
    }

    /** What {@link #update} would return or throw. Stores nothing. */
    public ObjectNode tryUpdate(Resource resource, JsonNode object) {
        return send("PUT", pathOf(resource, object) + OPTIONS + "&dryRun=All", object);
    }

    /** Replaces the object, provided that it still has the {@code resourceVersion} given in it. */
    public ObjectNode update(Resource resource, JsonNode object) {
        return write("update", "PUT", resource, pathOf(resource, object), object);
    }

    /** Updates an object that was read from the server, and creates one that was not. */
    public ObjectNode save(Resource resource, JsonNode object) {
        return object.path("metadata").has("resourceVersion") ? update(resource, object) : create(resource, object);
    }

    /** A JSON merge patch. A {@code metadata.resourceVersion} in it is a precondition. */
    public ObjectNode patch(Resource resource, String namespace, String name, JsonNode patch) {
        return write("patch", "PATCH", resource, path(resource, namespace, name), patch);
    }

    public ObjectNode patchStatus(Resource resource, String namespace, String name, JsonNode patch) {
        return write("patch", "PATCH", resource, path(resource, namespace, name) + "/status", patch);
    }

    /** The warnings that the patch would get. Stores nothing. */
    public List<String> tryPatch(Resource resource, String name, JsonNode patch, String fieldManager) {
        String path = path(resource, "", name) + "?dryRun=All&fieldManager=" + encode(fieldManager);
        return patiently(() -> http.send("PATCH", path, patch)).warningHeaders().stream()
                // 299 - "text", with the escapes of a JSON string.
                .map(header -> Json.parse(header.substring(header.indexOf('"'))).asText())
                .toList();
    }

    /** Deletes exactly the version that was judged, never a successor. One that is already gone is no failure. */
    public void delete(Resource resource, JsonNode object) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        options.putObject("preconditions")
                .put("uid", Json.uid(object))
                .put("resourceVersion", Json.resourceVersion(object));
        ApiException.unlessNotFound(() -> write("delete", "DELETE", resource, pathOf(resource, object), options));
    }

    @Override
    public void close() {
        http.connection().close();
    }

    private ObjectNode write(String verb, String method, Resource resource, String path, JsonNode body) {
        String options = (method.equals("PATCH") ? LENIENT : OPTIONS) + "&fieldManager=";
        ObjectNode stored = patiently(() -> {
            // Before each try, since what a gate checks can change during a wait.
            beforeWrite.run();
            return http.send(method, path + options + http.connection().program(), body)
                    .object();
        });
        meter.wrote(resource.toString(), verb);
        return stored;
    }

    <T> T patiently(Supplier<T> request) {
        int faults = 0;
        for (Duration left = patience; ; ) {
            try {
                return request.get();
            } catch (ApiException e) {
                left = left.minus(e.retryAfter());
                faults += e.code() >= 500 ? 1 : 0;
                if (e.retryAfter().isZero() || left.isNegative() || faults > RETRIES_AFTER_FAULTS) {
                    throw e;
                }
                Threads.sleep(e.retryAfter());
            }
        }
    }

    ObjectNode send(String method, String path, @Nullable JsonNode body) {
        return patiently(() -> http.send(method, path, body)).object();
    }

    Optional<ObjectNode> find(String path) {
        return ApiException.unlessNotFound(() -> send("GET", path, null));
    }
}
