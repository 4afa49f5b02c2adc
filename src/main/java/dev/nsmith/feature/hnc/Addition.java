package dev.nsmith.feature.hnc;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The labels and annotations that one existing object needs. They go in a merge patch, because kubectl takes a partial
 * manifest for the whole object, and drops whatever else it once applied.
 *
 * @param namespace empty for a Namespace
 * @param seen the object's metadata when it was listed
 * @param keysFor given the object's metadata as it is stored
 */
public record Addition(
        Resource resource, String namespace, Namespace seen, Function<Namespace, Map<Key, String>> keysFor) {
    private static final int TRIES = 5;

    boolean isNeeded() {
        return !keysFor.apply(seen).isEmpty();
    }

    /** Throws an {@link ApiException} if the server refuses. */
    public void patch(Cluster cluster) {
        for (int tries = 1; ; tries++) {
            try {
                cluster.get(resource, namespace, seen.name())
                        .map(Namespace::from)
                        .ifPresent(stored -> patch(cluster, stored));
                return;
            } catch (ApiException e) {
                if (!e.isStale() || tries == TRIES) {
                    throw e;
                }
            }
        }
    }

    /** A record is too long to show. */
    @Override
    public String toString() {
        return resource.kind().name() + " " + (namespace.isEmpty() ? "" : namespace + "/") + seen.name() + ": "
                + keysFor.apply(seen).entrySet().stream()
                        .map(key -> key.getKey()
                                + (key.getKey().equals(Keys.RECORD) ? "" : "=" + Text.shorten(key.getValue(), 63)))
                        .collect(Collectors.joining(", "));
    }

    private void patch(Cluster cluster, Namespace stored) {
        Map<Key, String> keys = keysFor.apply(stored);
        if (!keys.isEmpty()) {
            cluster.patch(
                    resource, namespace, seen.name(), stored.withKeys(keys).mergePatch(keys.keySet()));
        }
    }
}
