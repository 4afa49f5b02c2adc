package dev.nsmith.core.objects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.plan.Extension;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.CacheStatus;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a command has planned or written so far. One namespace's objects can be the sources of another's. */
public final class PlannedObjects {
    private final Map<String, List<ObjectAction.Write>> byNamespace = new ConcurrentHashMap<>();

    /** By namespace, every write, if another pass is to start from them. */
    private final @Nullable Map<String, List<ObjectAction.Write>> all;

    private final @Nullable PlannedObjects base;

    public PlannedObjects() {
        this(null, null);
    }

    private PlannedObjects(@Nullable Map<String, List<ObjectAction.Write>> all, @Nullable PlannedObjects base) {
        this.all = all;
        this.base = base;
    }

    public static PlannedObjects forABase() {
        return new PlannedObjects(new ConcurrentHashMap<>(), null);
    }

    /** For a pass that starts as if these writes had been made. */
    public PlannedObjects next() {
        return new PlannedObjects(null, this);
    }

    /** Has a namespace's objects look as the base left them. */
    public Observed assumeBase(Observed observed, String namespace) {
        if (base != null) {
            requireNonNull(base.all).getOrDefault(namespace, List.of()).forEach(observed::assume);
        }
        return observed;
    }

    /** Keeps only what another namespace could read. A copy is never a source. */
    public void add(Plan plan, List<ObjectAction.Write> writes) {
        if (writes.isEmpty()) {
            return;
        }
        if (all != null) {
            all.put(plan.after().name(), List.copyOf(writes));
        }
        Settings settings = plan.facts().settings();
        Set<Kind> read = Stream.concat(
                        settings.inputs().stream(),
                        plan.facts().rules().rules().stream()
                                .flatMap(rule -> settings.sourcesOf(rule).stream())
                                .map(Extension.Source::input))
                .map(Input::selection)
                .filter(selection -> plan.position().isMember()
                        || selection.namespace().equals(plan.after().name()))
                .map(Selection::kind)
                .collect(Collectors.toSet());
        List<ObjectAction.Write> kept = writes.stream()
                .filter(write -> read.contains(write.change().kind())
                        && !write.isPatch()
                        && !DesiredObject.hasOrigin(write.body().isMissingNode() ? write.live() : write.body()))
                .toList();
        if (!kept.isEmpty()) {
            byNamespace.merge(
                    plan.after().name(),
                    kept,
                    (earlier, later) ->
                            Stream.concat(earlier.stream(), later.stream()).toList());
        }
    }

    /** That inventory, as these writes leave it. */
    public Inventory over(Inventory inventory) {
        Inventory stored = base == null ? inventory : base.over(inventory);
        if (byNamespace.isEmpty()) {
            return stored;
        }
        return new Inventory() {
            @Override
            public CacheStatus status(Input<?> input) {
                return stored.status(input);
            }

            @Override
            public Optional<Resource> resource(Input<?> input) {
                return stored.resource(input);
            }

            @Override
            public <T> Stream<T> in(Input<T> input, String namespace) {
                List<ObjectAction.Write> writes = byNamespace.getOrDefault(namespace, List.of());
                Function<JsonNode, Stream<T>> items = object ->
                        input.selection().mayHold(object) ? Stream.ofNullable(input.parse(object)) : Stream.empty();
                List<T> replaced = writes.stream()
                        .map(ObjectAction.Write::live)
                        .flatMap(items)
                        .map(input::bounded)
                        .toList();
                return Stream.concat(
                        stored.in(input, namespace).filter(item -> !replaced.contains(item)),
                        writes.stream().map(ObjectAction.Write::body).flatMap(items));
            }
        };
    }
}
