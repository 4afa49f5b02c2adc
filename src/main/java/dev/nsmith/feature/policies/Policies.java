package dev.nsmith.feature.policies;

import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.engine.plugin.Sweep;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.kube.model.Subscription;
import java.util.List;
import java.util.Optional;

/** Replicates each Policy to its clusters. A replica must equal the upstream propagator's, so it bears no mark and is in no plan. */
public final class Policies implements Feature {
    @Override
    public String name() {
        return "policies";
    }

    @Override
    public List<Subscription> leaderJobs(Engine engine, Sync sync) {
        return List.of(new PolicyController(engine, sync.cluster()));
    }

    @Override
    public Optional<Sweep.Reader> sweep() {
        return Optional.of(PolicyPass::new);
    }
}
