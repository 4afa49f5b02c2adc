package dev.nsmith.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.util.Json;
import dev.nsmith.util.UserError;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes objects as JSON trees. Nothing is retried here, and every failure is an {@link ApiException}. An
 * empty namespace means a cluster-scoped object or, in a list, all namespaces.
 */
public final class Cluster implements AutoCloseable {
    private static final String MERGE_PATCH = "application/merge-patch+json";
    /** Small, so that a parsed page is garbage before the collector would move it to the old generation. */
    static final int PAGE_SIZE = 100;

    private final Http http;
    private final Metrics metrics;
    private final Runnable beforeWrite;

    private Cluster(Http http, Metrics metrics, Runnable beforeWrite) {
        this.http = http;
        this.metrics = metrics;
        this.beforeWrite = beforeWrite;
    }

    /** Connects, or says within seconds why it cannot. */
    public static Cluster connect(@Nullable Path kubeconfig, @Nullable String context, Metrics metrics) {
        // Longer than a write takes that waits for someone's slow webhook.
        Cluster cluster =
                new Cluster(new Http(Connection.open(kubeconfig, context), Duration.ofSeconds(35)), metrics, () -> {});
        try {
            cluster.withTimeout(Duration.ofSeconds(8)).read("version");
            return cluster;
        } catch (ApiException e) {
            cluster.close();
            throw new UserError(
                    e.isTransient() ? e.getMessage() : "the API server refuses these credentials: " + e.getMessage(),
                    e);
        }
    }

    /** The same connection, with another time limit for each request. */
    public Cluster withTimeout(Duration timeout) {
        return new Cluster(new Http(http.client(), timeout), metrics, beforeWrite);
    }

    /** The same connection, with a gate that may delay each write or refuse it by throwing. */
    public Cluster gated(Runnable gate) {
        return new Cluster(http, metrics, gate);
    }

    /**
     * Starts a watch in the background.
     *
     * @param parser picks the fields to keep, or gives null to ignore the object; listed objects may lack {@code kind}
     */
    public <T> Watch<T> watch(Selection selection, Function<JsonNode, @Nullable T> parser) {
        return new Watch<>(this, metrics, selection, parser).start();
    }

    /** Stands in for the watch of a feature that is off: it asks nothing, and knows that there is nothing. */
    public <T> Watch<T> watchNothing(Kind kind) {
        return new Watch<T>(this, metrics, Selection.all(kind), object -> null).skip();
    }

    /** How the cluster serves a kind now; empty if it does not. */
    public Optional<Resource> discover(Kind kind) {
        if (kind.version().equals(Kind.SERVED)) {
            return versionsOf(kind.group()).stream()
                    .flatMap(version -> discover(new Kind(kind.group(), version, kind.name())).stream())
                    .findFirst();
        }
        return find(prefix(kind)).stream()
                .flatMap(list -> list.path("resources").valueStream())
                .filter(served -> served.path("kind").asText().equals(kind.name()))
                .filter(served -> !served.path("name").asText().contains("/"))
                .map(served -> new Resource(
                        kind,
                        served.path("name").asText(),
                        served.path("namespaced").asBoolean()))
                .findFirst();
    }

    /** The server lists the version that it prefers first. */
    private List<String> versionsOf(String group) {
        return group.isEmpty()
                ? List.of("v1")
                : find("apis/" + encode(group)).stream()
                        .flatMap(found -> found.path("versions").valueStream())
                        .map(version -> version.path("version").asText())
                        .toList();
    }

    public Optional<ObjectNode> get(Resource resource, String namespace, String name) {
        return find(path(resource, namespace, name));
    }

    public Optional<Namespace> namespace(String name) {
        return get(Resource.NAMESPACES, "", name).map(Namespace::from);
    }

    /** Reads a page at a time, and keeps only what the parser makes of each object, unless that is null. */
    public <T> List<T> list(
            Resource resource, String namespace, String labelSelector, Function<JsonNode, @Nullable T> parser) {
        String query = path(resource, namespace) + "?limit=" + PAGE_SIZE + "&labelSelector=" + encode(labelSelector);
        List<T> items = new ArrayList<>();
        String next = "";
        do {
            ObjectNode page = read(query + "&continue=" + encode(next));
            page.path("items")
                    .forEach(item -> Optional.ofNullable(parser.apply(item)).ifPresent(items::add));
            next = page.path("metadata").path("continue").asText("");
        } while (!next.isEmpty());
        return items;
    }

    public ObjectNode create(Resource resource, JsonNode object) {
        return write("create", "POST", resource, path(resource, namespaceOf(object)), Http.JSON, object)
                .object();
    }

    /** Throws what {@link #create} would, and stores nothing. */
    public void tryCreate(Resource resource, JsonNode object) {
        http.send("POST", path(resource, namespaceOf(object)) + "?dryRun=All", Http.JSON, object);
    }

    /** Replaces the object, provided that it still has the {@code resourceVersion} given in it. */
    public ObjectNode update(Resource resource, JsonNode object) {
        String path = path(
                resource,
                namespaceOf(object),
                object.path("metadata").path("name").asText());
        return write("update", "PUT", resource, path, Http.JSON, object).object();
    }

    /** A JSON merge patch. A {@code metadata.resourceVersion} in it is a precondition. */
    public ObjectNode patch(Resource resource, String namespace, String name, JsonNode patch) {
        return write("patch", "PATCH", resource, path(resource, namespace, name), MERGE_PATCH, patch)
                .object();
    }

    public ObjectNode patchStatus(Resource resource, String namespace, String name, JsonNode patch) {
        return write("patch", "PATCH", resource, path(resource, namespace, name) + "/status", MERGE_PATCH, patch)
                .object();
    }

    /** The warnings that the patch would get. Stores nothing. */
    public List<String> tryPatch(Resource resource, String name, JsonNode patch, String fieldManager) {
        String path = path(resource, "", name) + "?dryRun=All&fieldManager=" + encode(fieldManager);
        return http.send("PATCH", path, MERGE_PATCH, patch).warningHeaders().stream()
                // 299 - "text", with the escapes of a JSON string.
                .map(header -> Json.parse(header.substring(header.indexOf('"'))).asText())
                .toList();
    }

    /** Deletes exactly the version that was judged, never a successor. One that is already gone is no failure. */
    public void delete(Resource resource, String namespace, String name, String uid, String resourceVersion) {
        ObjectNode options = Json.object().put("propagationPolicy", "Background");
        options.putObject("preconditions").put("uid", uid).put("resourceVersion", resourceVersion);
        try {
            write("delete", "DELETE", resource, path(resource, namespace, name), Http.JSON, options);
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    /** Whether a SubjectAccessReview with this spec is allowed. */
    public boolean allows(JsonNode spec) {
        return http.send(
                        "POST",
                        "apis/authorization.k8s.io/v1/subjectaccessreviews",
                        Http.JSON,
                        Json.object().set("spec", spec))
                .object()
                .path("status")
                .path("allowed")
                .asBoolean();
    }

    @Override
    public void close() {
        http.client().close();
    }

    /** For the library's informers and its elector. */
    public KubernetesClient client() {
        return http.client();
    }

    boolean serves(Resource resource, String namespace, String query) {
        return find(path(resource, namespace) + "?limit=1&" + query).isPresent();
    }

    /** The events that a watch with this query sees in its first second. */
    List<JsonNode> peek(Resource resource, String namespace, String query) {
        String events = http.send(
                        "GET", path(resource, namespace) + "?watch=true&timeoutSeconds=1&" + query, Http.JSON, null)
                .body();
        return events.lines().map(Json::parse).toList();
    }

    private Http.Response write(
            String verb, String method, Resource resource, String path, String type, JsonNode body) {
        beforeWrite.run();
        Http.Response reply = http.send(method, path + "?fieldManager=" + Settings.NAME, type, body);
        metrics.wrote(resource.toString(), verb);
        return reply;
    }

    private ObjectNode read(String path) {
        return http.send("GET", path, Http.JSON, null).object();
    }

    private Optional<ObjectNode> find(String path) {
        try {
            return Optional.of(read(path));
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static String namespaceOf(JsonNode object) {
        return object.path("metadata").path("namespace").asText("");
    }

    private static String prefix(Kind kind) {
        return (kind.group().isEmpty() ? "api/" : "apis/" + encode(kind.group()) + "/") + encode(kind.version());
    }

    private static String path(Resource resource, String namespace) {
        return prefix(resource.kind())
                + (namespace.isEmpty() ? "/" : "/namespaces/" + encode(namespace) + "/")
                + resource.plural();
    }

    private static String path(Resource resource, String namespace, String name) {
        return path(resource, namespace) + "/" + encode(name);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
