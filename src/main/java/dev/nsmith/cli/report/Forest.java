package dev.nsmith.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.Tree;
import dev.nsmith.kube.model.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The hierarchy, drawn like the Unix command {@code tree}. */
public record Forest(List<Node> tops, TreeObjects objects) {
    /** Children past twice the deepest legal level start a drawing of their own, as they could nest without end. */
    private static final int DEEPEST = 2 * Position.MAX_DEPTH;

    public record Node(CachedNamespace namespace, Position position, List<Node> children) {
        Stream<Node> flattened() {
            return Stream.concat(Stream.of(this), children.stream().flatMap(Node::flattened));
        }

        String status() {
            return switch (position.place()) {
                case OUTSIDE -> "outside";
                case ROOT -> "root";
                case CHILD -> "member";
                case IN_CYCLE -> "cycle";
                case ANCESTOR_MISSING, NO_ROOT, BELOW_CYCLE, TOO_DEEP -> "orphan";
            };
        }

        String note() {
            String note = switch (position.place()) {
                case ROOT, CHILD -> "";
                case OUTSIDE -> " [in no tree]";
                case IN_CYCLE -> " [cycle: parent " + namespace.declaredParent() + "]";
                case ANCESTOR_MISSING -> " [orphan: " + position.top() + " is missing]";
                case TOO_DEEP -> " [orphan: too deep]";
                case NO_ROOT, BELOW_CYCLE -> " [orphan]";
            };
            return note
                    + (namespace.terminating() ? " [terminating]" : "")
                    + (namespace instanceof Namespace whole && whole.has(Keys.READY, "false") ? " [Pods held]" : "");
        }
    }

    /** Every root, every chain that reaches none, and each cycle once. */
    public static Forest of(Collection<? extends CachedNamespace> namespaces, Tree tree, TreeObjects objects) {
        Set<String> drawn = new HashSet<>();
        List<Node> tops = new ArrayList<>();
        List<? extends CachedNamespace> byName = namespaces.stream()
                .sorted(Comparator.comparing(CachedNamespace::name))
                .toList();
        for (CachedNamespace namespace : byName) {
            String parent = namespace.declaredParent();
            boolean isTop = parent == null
                    ? namespace.isDeclaredRoot()
                            || tree.children(namespace.name()).findAny().isPresent()
                    : tree.get(parent) == null || Position.of(namespace, tree).place() == Position.Place.IN_CYCLE;
            if (isTop && !drawn.contains(namespace.name())) {
                tops.add(node(namespace, tree, drawn, 0));
            }
        }
        // What is left lies past the deepest level drawn, or in a cycle too long to be seen as one.
        for (CachedNamespace namespace : byName) {
            if (namespace.declaredParent() != null && !drawn.contains(namespace.name())) {
                tops.add(node(namespace, tree, drawn, 0));
            }
        }
        return new Forest(tops, objects);
    }

    public static Forest below(CachedNamespace top, Tree tree, TreeObjects objects) {
        return new Forest(List.of(node(top, tree, new HashSet<>(), 0)), objects);
    }

    public List<String> toText(Style style) {
        List<String> out = new ArrayList<>();
        tops.forEach(top -> draw(top, "", "", style, out));
        return out.isEmpty()
                ? List.of("No namespace is in a tree. Annotate a root with " + Keys.ROLE.name() + "=root.")
                : out;
    }

    public JsonNode toJson() {
        return Json.object().set("trees", toJson(tops, true));
    }

    private static Node node(CachedNamespace namespace, Tree tree, Set<String> drawn, int depth) {
        drawn.add(namespace.name());
        List<Node> children = tree.children(namespace.name())
                .filter(child -> !drawn.contains(child.name()) && depth < DEEPEST)
                .sorted(Comparator.comparing(CachedNamespace::name))
                .map(child -> node(child, tree, drawn, depth + 1))
                .toList();
        return new Node(namespace, Position.of(namespace, tree), children);
    }

    private void draw(Node node, String lead, String indent, Style style, List<String> out) {
        out.add(lead
                + style.plain(node.namespace().name())
                + (node.note().isEmpty() ? "" : style.warning(node.note()))
                + objects.notes(node.namespace(), node.position(), lead.isEmpty()).stream()
                        .map(note -> style.plain(" [" + note + "]"))
                        .collect(Collectors.joining()));
        for (int i = 0; i < node.children.size(); i++) {
            boolean last = i == node.children.size() - 1;
            String branch = indent + (last ? "└── " : "├── ");
            draw(node.children.get(i), branch, indent + (last ? "    " : "│   "), style, out);
        }
    }

    private ArrayNode toJson(List<Node> nodes, boolean areTops) {
        ArrayNode json = Json.array();
        nodes.forEach(node -> json.addObject()
                .put("name", node.namespace.name())
                .put("parent", node.namespace.declaredParent())
                .put("status", node.status())
                .put("terminating", node.namespace.terminating())
                .<ObjectNode>setAll(objects.toJson(node.namespace, areTops ? node.position.ancestors() : List.of()))
                .set("children", toJson(node.children, false)));
        return json;
    }
}
