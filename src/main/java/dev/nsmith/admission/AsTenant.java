package dev.nsmith.admission;

import dev.nsmith.hierarchy.Subnamespace;
import dev.nsmith.hierarchy.Tree;
import dev.nsmith.model.Namespace;
import java.util.List;
import java.util.Optional;

/** Someone who may join any parent, and has no other right. */
public record AsTenant(Tree tree) implements Lookups {
    @Override
    public Optional<Boolean> allows(ResourceAttributes access) {
        return Optional.of(access.resource().equals(Subnamespace.PLURAL));
    }

    @Override
    public Optional<Namespace> namespace(String name) {
        return Optional.ofNullable(tree.get(name));
    }

    @Override
    public Namespace whole(Namespace abridged) {
        return tree.whole(abridged);
    }

    @Override
    public List<String> children(String name) {
        return List.of();
    }
}
