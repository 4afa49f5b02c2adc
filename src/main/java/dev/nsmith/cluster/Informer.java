package dev.nsmith.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.model.Resource;
import dev.nsmith.util.Subscription;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a fabric8 informer, which feeds a {@link Store} and keeps no copy of its own. */
final class Informer<T> implements ItemStore<GenericKubernetesResource>, Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Informer.class);
    private static final Duration LIST_TIMEOUT = Duration.ofMinutes(5);

    private final Store<T> store;
    private final Function<JsonNode, @Nullable T> parser;
    private final SharedIndexInformer<GenericKubernetesResource> informer;
    private volatile boolean closed;

    Informer(
            Cluster cluster,
            Resource resource,
            Selection selection,
            Store<T> store,
            Function<JsonNode, @Nullable T> parser) {
        this.store = store;
        this.parser = parser;
        var objects = cluster.client()
                .genericKubernetesResources(new ResourceDefinitionContext.Builder()
                        .withGroup(resource.kind().group())
                        .withVersion(resource.kind().version())
                        .withKind(resource.kind().name())
                        .withPlural(resource.plural())
                        .withNamespaced(resource.namespaced())
                        .build());
        var scoped =
                selection.namespace().isEmpty() ? objects.inAnyNamespace() : objects.inNamespace(selection.namespace());
        this.informer = scoped.withLabelSelector(selection.label().isEmpty() ? null : selection.label())
                .withFields(selection.name().isEmpty() ? Map.of() : Map.of("metadata.name", selection.name()))
                .withLimit((long) Cluster.PAGE_SIZE)
                .runnableInformer(0);
    }

    /** Returns once the store holds a whole list and the watch is open. */
    void start() throws InterruptedException {
        informer.removeNamespaceIndex().itemStore(this).exceptionHandler((started, error) -> false);
        try {
            informer.start().toCompletableFuture().get(LIST_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw e.getCause() instanceof KubernetesClientException refusal && refusal.getStatus() != null
                    ? new ApiException(
                            refusal.getCode(),
                            String.valueOf(refusal.getStatus().getMessage()))
                    : new ApiException(Http.rootCause(e), e);
        }
    }

    boolean isWatching() {
        return informer.isRunning() && informer.isWatching();
    }

    String position() {
        return informer.lastSyncResourceVersion();
    }

    @Override
    public void close() {
        closed = true;
        informer.stop();
    }

    @Override
    public String getKey(GenericKubernetesResource object) {
        return Store.key(
                object.getMetadata().getNamespace(), object.getMetadata().getName());
    }

    @Override
    public @Nullable GenericKubernetesResource put(String key, GenericKubernetesResource object) {
        try {
            set(key, parser.apply(((RawObject) object).json()));
        } catch (RuntimeException e) {
            LOG.error("cannot read {}; its last readable version stands", key, e);
        }
        return null;
    }

    @Override
    public @Nullable GenericKubernetesResource remove(String key) {
        set(key, null);
        return null;
    }

    /** A late event of this run must not overwrite what the next run has listed. */
    private void set(String key, @Nullable T item) {
        if (!closed) {
            store.set(key, item);
        }
    }

    @Override
    public Stream<String> keySet() {
        return store.keys().stream();
    }

    @Override
    public Stream<GenericKubernetesResource> values() {
        return keySet().map(RawObject::placeholder);
    }

    @Override
    public int size() {
        return store.keys().size();
    }

    @Override
    public @Nullable GenericKubernetesResource get(String key) {
        return store.keys().contains(key) ? RawObject.placeholder(key) : null;
    }

    @Override
    public boolean isFullState() {
        return false;
    }
}
