package dev.nsmith.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.ApiException;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Subscription;
import dev.nsmith.kube.model.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells users what happened to an object, in the log and as an Event. A standing problem is told once. */
public final class EventRecorder implements Subscription {
    /** The object that an Event is about. The Event is stored in {@code namespace}. */
    public record InvolvedObject(Kind kind, String namespace, String name, String uid) {
        /** A namespace's Events go into the namespace itself, where its users may read them. */
        public static InvolvedObject of(CachedNamespace namespace) {
            return new InvolvedObject(Resource.NAMESPACES.kind(), namespace.name(), namespace.name(), namespace.uid());
        }

        @Override
        public String toString() {
            return kind.equals(Resource.NAMESPACES.kind())
                    ? "namespace " + name
                    : kind.name() + " " + namespace + "/" + name;
        }
    }

    private record Event(InvolvedObject subject, boolean warning, String reason, String message) {}

    private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);
    private static final Resource EVENTS = Resource.inNamespace("v1", "Event", "events");
    private static final int MAX_MESSAGE = 1024;

    private final Cluster cluster;
    private final String component;
    private final WorkQueue<Event> queue;
    private final Map<InvolvedObject, Set<Problem>> standing = new ConcurrentHashMap<>();

    /** Events name the component as their source. */
    public EventRecorder(Cluster cluster, Metrics metrics, String component) {
        this.cluster = cluster;
        this.component = component;
        this.queue = WorkQueue.of("events/" + component, 1, metrics, this::store);
    }

    /** A Normal Event. The caller logs the change itself. */
    public void happened(InvolvedObject subject, String reason, String message) {
        queue.add(new Event(subject, false, reason, message));
    }

    /** Declares all of the subject's problems as of now, and reports the new ones. None forgets the subject. */
    public void problems(InvolvedObject subject, Collection<Problem> problems) {
        Set<Problem> known =
                problems.isEmpty() ? standing.remove(subject) : standing.put(subject, Set.copyOf(problems));
        for (Problem problem : problems) {
            if (known == null || !known.contains(problem)) {
                warn(subject, problem);
            }
        }
    }

    /** Reports a problem that has no lasting state. */
    public void warn(InvolvedObject subject, Problem problem) {
        LOG.warn("{}: {}", subject, problem.describe());
        queue.add(new Event(subject, true, problem.reason().toString(), problem.describe()));
    }

    /** Waits until every Event is stored or given up. */
    public void flush() throws InterruptedException {
        queue.awaitEmpty();
    }

    @Override
    public void close() {
        queue.close();
    }

    private void store(Event event) {
        InvolvedObject subject = event.subject();
        // A warning's name follows from its content, so that a restart finds it and writes nothing.
        String suffix = Text.sha256(
                event.warning() ? event + subject.uid() : UUID.randomUUID().toString());
        String name = Settings.NAME + "." + suffix.substring(0, 24);
        try {
            if (!event.warning()
                    || cluster.get(EVENTS, subject.namespace(), name).isEmpty()) {
                cluster.create(EVENTS, manifest(event, name));
            }
        } catch (ApiException e) {
            // Events are a courtesy: the log has the same, and a namespace that is going takes none.
            LOG.debug("no Event for {}: {}", subject, e.getMessage());
        }
    }

    private ObjectNode manifest(Event event, String name) {
        InvolvedObject subject = event.subject();
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode manifest = EVENTS.kind()
                .newObject(subject.namespace(), name)
                .put("type", event.warning() ? "Warning" : "Normal")
                .put("reason", event.reason())
                .put("message", Text.printable(Text.shorten(event.message(), MAX_MESSAGE)))
                .put("reportingComponent", component)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now)
                .put("count", 1);
        manifest.putObject("source").put("component", component);
        manifest.putObject("involvedObject")
                .put("apiVersion", subject.kind().apiVersion())
                .put("kind", subject.kind().name())
                .put("namespace", subject.namespace())
                .put("name", subject.name())
                .put("uid", subject.uid());
        return manifest;
    }
}
