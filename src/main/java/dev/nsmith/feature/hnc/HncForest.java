package dev.nsmith.feature.hnc;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The trees of a cluster as HNC's own objects declare them, with the labels and annotations that it manages. */
final class HncForest {
    static final String API_VERSION = "hnc.x-k8s.io/v1alpha2";

    private static final Key SUBNAMESPACE_OF = Key.annotation("hnc.x-k8s.io/subnamespace-of");
    private static final Key MANAGED_BY = Key.annotation("hnc.x-k8s.io/managed-by");

    /** The namespaces that have a parent or children, by name. */
    final Set<String> members = new TreeSet<>();

    /** A ChildNamespace for each anchor. */
    final List<JsonNode> children = new ArrayList<>();

    private final Set<String> notes;
    private final HncDeployment deployment;
    private final Owner hnc;
    private final Map<String, Namespace> namespaces = new TreeMap<>();
    private final Map<String, String> parents = new TreeMap<>();
    private final Map<String, Map<Key, String>> managed = new HashMap<>();

    HncForest(Cluster cluster, Settings settings, HncDeployment deployment, Set<String> notes) {
        this.deployment = deployment;
        this.notes = notes;
        cluster.list(Resource.NAMESPACES, "", "", Namespace::from).forEach(each -> namespaces.put(each.name(), each));
        // As another installation's, its claims stand until a rule sets the same keys, whichever comes first.
        Namespace system = namespaces.get("kube-system");
        this.hnc = new Owner("hnc", (system == null ? "" : system.uid()) + "/hnc");
        namespaces
                .values()
                .removeIf(each ->
                        each.terminating() || settings.excludes(each.name()) || !deployment.includes(each.name()));
        for (JsonNode configuration : list(cluster, "HierarchyConfiguration")) {
            String name = Json.namespace(configuration);
            parents.put(name, configuration.at("/spec/parent").asText(""));
            managed.put(name, keysOf(configuration));
            if (configuration.at("/spec/allowCascadingDeletion").asBoolean()) {
                notes.add(name + " allows cascading deletion; nsmith never deletes a namespace that has children");
            }
        }
        namespaces.forEach((name, namespace) -> {
            Optional.ofNullable(namespace.get(SUBNAMESPACE_OF)).ifPresent(parent -> parents.put(name, parent));
            if (namespace.get(MANAGED_BY) != null) {
                notes.add(name + " is managed by " + namespace.get(MANAGED_BY) + ", whose ancestors are left out");
            }
        });
        parents.entrySet().removeIf(entry -> entry.getValue().isEmpty() || !namespaces.containsKey(entry.getKey()));
        List<String> broken =
                parents.keySet().stream().filter(name -> !reachesRoot(name)).toList();
        broken.forEach(name -> notes.add(name + " is left out: an ancestor is missing, excluded or in a cycle"));
        broken.forEach(parents::remove);
        members.addAll(parents.keySet());
        members.addAll(parents.values());
        list(cluster, "SubnamespaceAnchor").forEach(this::addAnchor);
    }

    static List<JsonNode> list(Cluster cluster, String kind) {
        return cluster.discovery().listIfServed(Kind.of(API_VERSION, kind), object -> object);
    }

    /** An object of one of nsmith's kinds, with the namespace and name of the one of HNC's that it replaces. */
    static ObjectNode successor(String kind, JsonNode object) {
        return Kind.of(RuleParser.API_VERSION, kind).newObject(Json.namespace(object), Json.name(object));
    }

    boolean has(String namespace) {
        return namespaces.containsKey(namespace);
    }

    int size() {
        return parents.size();
    }

    /** The keys that any namespace declares. */
    List<String> managedKeys(Key.Section section) {
        return members.stream()
                .flatMap(name -> managed.getOrDefault(name, Map.of()).keySet().stream())
                .filter(key -> key.section() == section)
                .map(Key::name)
                .distinct()
                .sorted()
                .toList();
    }

    /** Parents first, so that none is an orphan for a moment. */
    List<Addition> additions() {
        return members.stream()
                .sorted(Comparator.comparing(name -> chain(name).size()))
                .map(name ->
                        new Addition(Resource.NAMESPACES, "", requireNonNull(namespaces.get(name)), this::keysToAdd))
                .toList();
    }

    /** The namespaces whose own keys put them elsewhere than HNC has them. Until nsmith runs, any tenant can set those. */
    List<String> misplaced() {
        List<String> misplaced = new ArrayList<>();
        namespaces.forEach((name, namespace) -> {
            String declared = namespace.get(Keys.PARENT);
            if (declared != null && !declared.equals(parents.get(name))) {
                misplaced.add(name + " has the " + Keys.PARENT + "=" + declared + ", but "
                        + (parents.containsKey(name) ? "the parent " + parents.get(name) : "no parent")
                        + " in HNC; it gets what that label's namespace shares, unless you remove the label");
            } else if (members.contains(name)
                    && !parents.containsKey(name)
                    && !namespace.keys().getOrDefault(Keys.ROLE, "root").equals("root")) {
                misplaced.add(name + " is a root in HNC, but its " + Keys.ROLE + " says otherwise; remove that");
            }
        });
        return misplaced;
    }

    private Map<Key, String> keysToAdd(Namespace namespace) {
        String name = namespace.name();
        Map<Key, String> own = managed.getOrDefault(name, Map.of());
        Map<Key, String> inherited = new HashMap<>();
        // The highest ancestor's value wins, in HNC as in nsmith.
        chain(name).forEach(above -> inherited.putAll(managed.getOrDefault(above, Map.of())));

        Map<Key, String> keys = new TreeMap<>(own);
        keys.keySet().removeAll(inherited.keySet());
        keys.put(parents.containsKey(name) ? Keys.PARENT : Keys.ROLE, parents.getOrDefault(name, "root"));
        keys.keySet().removeAll(namespace.keys().keySet());

        // Without a claim, an inherited key would pass for the namespace's own, and outlive a move.
        StoredRecord record = StoredRecord.of(namespace);
        Map<Key, Claim> claims = new HashMap<>(record.managed().claims());
        inherited.forEach((key, value) -> {
            if (namespace.has(key, value) && !value.equals(own.get(key))) {
                claims.putIfAbsent(key, Claim.on(value, hnc, own.get(key)));
            }
        });
        if (!record.isUnreadable() && !claims.equals(record.managed().claims())) {
            keys.put(
                    Keys.RECORD,
                    requireNonNull(record.succeededBy(record.managed().withClaims(claims))));
        }
        return keys;
    }

    private void addAnchor(JsonNode anchor) {
        String parent = Json.namespace(anchor);
        String name = Json.name(anchor);
        Namespace child = namespaces.get(name);
        if (child == null || !child.has(SUBNAMESPACE_OF, parent) || !parents.containsKey(name)) {
            notes.add("the anchor " + parent + "/" + name + " is left out: it has no subnamespace");
            return;
        }
        Map<Key, String> keys = keysOf(anchor);
        managed.put(name, keys);
        ObjectNode manifest = successor("ChildNamespace", anchor);
        ObjectNode spec = manifest.putObject("spec");
        keys.forEach(
                (key, value) -> spec.withObjectProperty(key.section().field()).put(key.name(), value));
        children.add(manifest);
    }

    private boolean reachesRoot(String name) {
        List<String> chain = chain(name);
        return chain.size() <= Position.MAX_DEPTH && namespaces.containsKey(chain.get(chain.size() - 1));
    }

    /** Nearest first. It ends past the deepest legal level, so on a cycle too. */
    private List<String> chain(String name) {
        List<String> chain = new ArrayList<>();
        for (String above = parents.get(name);
                above != null && chain.size() <= Position.MAX_DEPTH;
                above = parents.get(above)) {
            chain.add(above);
        }
        return chain;
    }

    private Map<Key, String> keysOf(JsonNode object) {
        Map<Key, String> asked = new TreeMap<>();
        for (Key.Section section : Key.Section.ALL) {
            for (JsonNode pair : object.path("spec").path(section.field())) {
                asked.put(
                        new Key(section, pair.path("key").asText()),
                        pair.path("value").asText());
            }
        }
        String namespace = Json.namespace(object);
        Map<Key, String> keys = new TreeMap<>();
        asked.forEach((key, value) -> {
            if (Keys.isReserved(key) || !Syntax.isKey(key)) {
                notes.add("the managed " + key + " is left out: no rule may set it");
            } else if (!deployment.manages(key) || (key.isLabel() && !Syntax.isLabelValue(value))) {
                notes.add("the " + key + " of " + namespace + " is left out: HNC does not set it");
            } else {
                keys.put(key, value);
            }
        });
        return keys;
    }
}
