package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads all objects of a selection, and follows their changes. */
public record Listing(Cluster cluster, Resource resource, Selection selection) {
    /** As kubectl asks for. */
    private static final int PAGE_SIZE = 500;

    /** From the server's own cache, which may be a moment behind, but spares etcd a scan for each page. */
    public void listCached(Consumer<JsonNode> each) {
        read("&resourceVersion=0", each);
    }

    /** Returns the list's resourceVersion. */
    <T> String list(Function<JsonNode, @Nullable T> parser, Collection<T> items) {
        long limit = PAGE_SIZE;
        String next = "";
        while (true) {
            List<T> page = new ArrayList<>();
            String query = "&limit=" + limit + "&continue=" + ApiPaths.encode(next);
            try {
                JsonNode metadata = read(
                        query, item -> Optional.ofNullable(parser.apply(item)).ifPresent(page::add));
                items.addAll(page);
                next = metadata.path("continue").asText("");
                if (next.isEmpty()) {
                    return metadata.path("resourceVersion").asText();
                }
            } catch (ApiException e) {
                if (e.code() == 410 && !next.isEmpty()) {
                    // The continue token expired. Larger pages make sure that a new list ends some day.
                    items.clear();
                    next = "";
                    limit *= 4;
                } else if (page.size() > 1 && !cluster.patience.isZero()) {
                    // The objects are so large that the page did not arrive in time.
                    limit = page.size() / 2;
                } else {
                    throw e;
                }
            }
        }
    }

    private JsonNode read(String query, Consumer<JsonNode> each) {
        return cluster.patiently(() -> cluster.http.list(ApiPaths.path(resource, selection) + query, each));
    }

    boolean serves() {
        return cluster.find(ApiPaths.path(resource, selection) + "&limit=1").isPresent();
    }

    /** Follows the events after this version, until the server ends the request at the end of the term or the listener returns false. */
    void follow(String version, Duration term, Runnable opened, Predicate<JsonNode> listener) {
        String path = ApiPaths.path(resource, selection) + "&watch=true&allowWatchBookmarks=true&timeoutSeconds="
                + term.toSeconds() + "&resourceVersion=" + ApiPaths.encode(version);
        Shape shape = Shape.of(Map.of("type", Shape.ALL, "object", cluster.http.shape()));
        cluster.patiently(() -> cluster.http.stream(path, (events, head) -> {
            opened.run();
            ObjectNode event = Json.object();
            while (events.next(event, shape) && listener.test(event)) {
                event = Json.object();
            }
            return event;
        }));
    }
}
