package dev.nsmith.webhook;

import dev.nsmith.admission.Lookups;
import dev.nsmith.admission.ResourceAttributes;
import dev.nsmith.model.Namespace;
import java.util.List;
import java.util.Optional;

/** Stands in on a thread that must not wait. The few decisions that need a look-up are then made on one that may. */
enum NoLookups implements Lookups {
    INSTANCE;

    static final class Needed extends RuntimeException {
        private static final long serialVersionUID = 1;

        Needed() {
            super(null, null, false, false);
        }
    }

    @Override
    public Optional<Boolean> allows(ResourceAttributes access) {
        throw new Needed();
    }

    @Override
    public Optional<Namespace> namespace(String name) {
        throw new Needed();
    }

    @Override
    public Namespace whole(Namespace abridged) {
        throw new Needed();
    }

    @Override
    public List<String> children(String name) {
        throw new Needed();
    }
}
