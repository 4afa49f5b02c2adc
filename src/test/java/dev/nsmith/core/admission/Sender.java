package dev.nsmith.core.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.model.CachedNamespace;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.plan.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Sends requests through the decision, answers its questions from a {@link World}, and stores what is admitted. */
class Sender implements Lookups {
    final List<Object> asked = new ArrayList<>();

    private final World world;
    private final String user;
    private final Predicate<ResourceAttributes> rights;

    Sender(World world, String user, Predicate<ResourceAttributes> rights) {
        this.world = world;
        this.user = user;
        this.rights = rights;
    }

    /** Creates the namespace, or updates it if it is stored. */
    Verdict.Admit send(String name, String... edits) {
        Namespace stored = world.get(name);
        Namespace sent = World.edited(stored == null ? Namespace.named(name, Map.of()) : stored, edits);
        Verdict.Admit admit = (Verdict.Admit) decide(sent, stored);
        world.store(World.applied(sent, admit.changes()));
        return admit;
    }

    /** Also requires that a reinvoked call changes nothing. */
    Verdict.Admit sendReinvoked(String name, String... edits) {
        Namespace stored = world.get(name);
        Verdict.Admit admit = send(name, edits);
        assertThat(((Verdict.Admit) decide(world.get(name), stored)).changes()).isEmpty();
        return admit;
    }

    Verdict decide(Namespace sent, Namespace stored) {
        return Admission.decide(new NamespaceRequest(sent, stored, false, user), world.facts(), TakeBack.EDITS, this);
    }

    @Override
    public Optional<Boolean> allows(ResourceAttributes access) {
        asked.add(access);
        return Optional.of(rights.test(access));
    }

    @Override
    public Optional<CachedNamespace> namespace(String name) {
        asked.add("namespace " + name);
        return Optional.ofNullable(world.get(name));
    }

    @Override
    public List<String> children(String name) {
        asked.add("children of " + name);
        return world.facts().tree().children(name).map(CachedNamespace::name).toList();
    }

    @Override
    public Optional<Namespace> read(CachedNamespace.Abridged abridged) {
        return Optional.ofNullable(world.get(abridged.name()));
    }
}
