package dev.nsmith.feature.hierarchy;

import dev.nsmith.core.admission.MemoisedLookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.ResourceAttributes;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses what would break a tree, and what the requester may not do to one. */
record HierarchyGuard(NamespaceRequest request, Facts facts, MemoisedLookups lookups) {

    /** Empty if the request may go on to be planned. */
    Optional<Verdict> check() {
        Namespace namespace = request.namespace();
        if (request.isDelete()) {
            return namespace.terminating() || !namespace.showsMembership()
                    ? Optional.empty()
                    : childless("delete", "delete or move");
        }
        String parent = namespace.declaredParent();
        if (Objects.equals(parent, storedParent())) {
            if (parent != null) {
                readAncestors(false);
            }
            return unrooting();
        }
        if (parent != null && !Syntax.isNamespaceName(parent)) {
            return refuse(Keys.PARENT + " must be a namespace's name, and " + Text.quote(parent) + " is none");
        }
        return authorised("delete", storedParent(), "leave")
                .or(() -> authorised("create", parent, "join"))
                .or(this::wellShaped);
    }

    /** For a change of parent that makes orphans: of its children now, or of the namespace itself shortly. */
    Optional<String> warning() {
        Namespace namespace = request.namespace();
        String parent = namespace.declaredParent();
        CachedNamespace joined = parent == null || parent.equals(storedParent())
                ? null
                : facts.tree().get(parent);
        if (joined != null && joined.terminating()) {
            return Optional.of(parent + " is being deleted, which will leave this an orphan; choose another parent");
        }
        boolean leaves = storedParent() != null && parent == null && !namespace.isDeclaredRoot();
        return leaves && !Hierarchy.isLeaf(namespace.name(), facts)
                ? Optional.of("the children of " + namespace.name() + " are orphans now; move them, or make it a root")
                : Optional.empty();
    }

    private @Nullable String storedParent() {
        return request.stored() == null ? null : request.stored().declaredParent();
    }

    private Optional<Verdict> authorised(String verb, @Nullable String parent, String action) {
        if (parent == null) {
            return Optional.empty();
        }
        Kind kind = Subnamespace.KIND;
        ResourceAttributes access =
                new ResourceAttributes(verb, kind.group(), kind.version(), Subnamespace.PLURAL, parent, "");
        if (lookups.allows(access)) {
            return Optional.empty();
        }
        return lookups.refuseIfUnanswered(access, action + " " + parent)
                .or(() -> refuse("to " + action + " " + parent + ", " + request.user() + " needs " + verb + " on "
                        + Subnamespace.PLURAL + "." + kind.group()
                        + " there; ask an administrator to bind the ClusterRole nsmith-subnamespace-editor in "
                        + parent));
    }

    /**
     * The cache is enough for the usual request. One that it would make an orphan gets a live look, and so does a
     * move, since two quick moves could otherwise close a cycle.
     */
    private void readAncestors(boolean parentChanges) {
        Position position = facts.positionOf(request.namespace());
        List<String> doubtful = List.of();
        if (parentChanges && (request.stored() != null || position.isOrphan())) {
            doubtful = position.ancestors();
        } else if (position.place() == Position.Place.ANCESTOR_MISSING) {
            doubtful = List.of(position.top());
        }
        for (String name : doubtful) {
            boolean isNew = !facts.settings().excludes(name) && Syntax.isNamespaceName(name) && !lookups.hasRead(name);
            if (isNew) {
                lookups.read(name);
                // What is read may lead to other ancestors.
                readAncestors(parentChanges);
                return;
            }
        }
    }

    private Optional<Verdict> wellShaped() {
        readAncestors(true);
        Namespace namespace = request.namespace();
        Position position = facts.positionOf(namespace);
        if (position.place() == Position.Place.IN_CYCLE) {
            return refuse("that parent would make a cycle, as it is " + namespace.name()
                    + " or lies below it; choose one outside this subtree");
        }
        int depth = position.ancestors().size()
                + facts.tree().generationsBelow(namespace.name()).size();
        return !position.ancestors().isEmpty() && depth > Position.MAX_DEPTH
                ? refuse("that would make the tree more than " + Position.MAX_DEPTH
                        + " levels deep; choose a parent higher up")
                : Optional.empty();
    }

    private Optional<Verdict> unrooting() {
        Namespace stored = request.stored();
        return stored != null
                        && !stored.terminating()
                        && stored.isDeclaredRoot()
                        && !request.namespace().isDeclaredRoot()
                ? childless("un-root", "move")
                : Optional.empty();
    }

    /** Asks for a live list, since a role can lag behind a child that was only just created. */
    private Optional<Verdict> childless(String action, String remedy) {
        String name = request.namespace().name();
        List<String> children = Stream.concat(
                        lookups.server().children(name).stream(),
                        lookups.server().list(Subnamespace.ALL, name).stream()
                                .map(held -> "Subnamespace " + held.name()))
                .sorted()
                .toList();
        // One that was stored as its own parent leaves no orphan behind.
        return children.isEmpty() || children.equals(List.of(name))
                ? Optional.empty()
                : refuse("cannot " + action + " " + name + " while it has children ("
                        + Text.shorten(String.join(", ", children), 200) + "); " + remedy + " them first");
    }

    private static Optional<Verdict> refuse(String reason) {
        return Optional.of(new Verdict.Refuse(reason));
    }
}
