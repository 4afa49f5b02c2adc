package dev.nsmith.feature.hierarchy;

import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Resource pools spread down to child Subnamespace objects, and never retract.
 *
 * @param joining the objects in one namespace that need the pool label
 */
record Pools(List<Subnamespace> joining, List<Problem> problems) {
    // The spellings of Go's strconv.ParseBool, which HNS uses.
    private static final Set<String> TRUE = Set.of("1", "t", "T", "true", "True", "TRUE");
    private static final Set<String> FALSE = Set.of("", "0", "f", "F", "false", "False", "FALSE");

    static Pools in(String namespace, Position position, Inventory inventory) {
        List<Subnamespace> held = inventory
                .in(Subnamespace.ALL, namespace)
                .sorted(Comparator.comparing(Subnamespace::name))
                .toList();
        List<Problem> problems = held.stream()
                .filter(child -> !TRUE.contains(child.pool()) && !FALSE.contains(child.pool()))
                .map(child -> Problem.of(
                        Reason.INVALID_RESOURCE_POOL,
                        "Subnamespace " + child.name() + " has " + Subnamespace.POOL_LABEL + "="
                                + Text.quote(child.pool()) + "; set it to true or false"))
                .toList();
        boolean spreads = !held.isEmpty() && isPool(namespace, position, inventory);
        return new Pools(
                held.stream()
                        .filter(child -> spreads && FALSE.contains(child.pool()))
                        .toList(),
                problems);
    }

    /** The objects are HNS's, and get no mark. */
    Desired desired() {
        Stream<ObjectAction> reports = problems.stream().map(problem -> new ObjectAction.Report(Owner.TREE, problem));
        Stream<ObjectAction> joins = joining.stream().map(Pools::join);
        return new Desired(List.of(), Set.of(), Stream.concat(reports, joins).toList());
    }

    private static ObjectAction join(Subnamespace child) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("resourceVersion", child.resourceVersion())
                .putObject("labels")
                .put(Subnamespace.POOL_LABEL, "true");
        ObjectChange change = new ObjectChange(
                ObjectChange.Action.UPDATE, Subnamespace.KIND, child.namespace(), child.name(), "resource pool");
        Resource resource = new Resource(Subnamespace.KIND, Subnamespace.PLURAL, true);
        return new ObjectAction.Write(
                ObjectAction.Verb.PATCH, Owner.TREE, resource, change, MissingNode.getInstance(), patch);
    }

    /** Looks further up past objects that are about to join, so that one pass reaches the bottom. */
    private static boolean isPool(String namespace, Position position, Inventory inventory) {
        String child = namespace;
        for (String parent : position.isMember() ? position.ancestors() : List.<String>of()) {
            String name = child;
            String pool = inventory
                    .in(Subnamespace.ALL, parent)
                    .filter(own -> own.name().equals(name))
                    .map(Subnamespace::pool)
                    .findAny()
                    .orElse(null);
            if (pool == null || !FALSE.contains(pool)) {
                return pool != null && TRUE.contains(pool);
            }
            child = parent;
        }
        return false;
    }
}
