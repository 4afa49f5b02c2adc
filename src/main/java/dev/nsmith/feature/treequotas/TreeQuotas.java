package dev.nsmith.feature.treequotas;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.admission.MemoisedLookups;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.ResourceAttributes;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Position;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.objects.Desired;
import dev.nsmith.core.plan.Draft;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PodHold;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.plugin.Engine;
import dev.nsmith.engine.plugin.Feature;
import dev.nsmith.engine.sync.Sync;
import dev.nsmith.engine.webhook.Endpoint;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Subscription;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each namespace under a TreeQuota the ResourceQuota by which Kubernetes counts, and a share of the budget, which the API server enforces. */
public final class TreeQuotas implements Feature {
    public static final Metrics.Gauge GAUGE = new Metrics.Gauge(
            "nsmith_tree_quota", "A TreeQuota's limit of a resource, or its use", "namespace name resource type");

    private static final Owner OWNER = Owner.feature("tree-quotas");

    /** A TreeQuota's status changes with every Pod, and only a report depends on that. */
    static final Input<TreeQuota> ALL = new Input<>() {
        @Override
        public Selection selection() {
            return Selection.all(TreeQuota.RESOURCE.kind());
        }

        @Override
        public TreeQuota parse(JsonNode object) {
            return TreeQuota.from(object);
        }

        @Override
        public String namespaceOf(TreeQuota quota) {
            return quota.namespace();
        }

        @Override
        public boolean matters(TreeQuota before, TreeQuota after) {
            return !before.hard().equals(after.hard()) || !before.overBudget().equals(after.overBudget());
        }
    };

    /** The leader's jobs use the same view, so that they take no room that this replica has just admitted something into. */
    private volatile @Nullable ShareGranter granter;

    @Override
    public String name() {
        return OWNER.name();
    }

    @Override
    public boolean needsTrees() {
        return true;
    }

    @Override
    public List<Resource> ownKinds() {
        return List.of(TreeQuota.RESOURCE);
    }

    @Override
    public List<Input<?>> inputs() {
        return List.of(ALL);
    }

    @Override
    public Set<Kind> prunedKinds() {
        return Set.of(Kind.QUOTA);
    }

    @Override
    public Map<String, Endpoint> routes(Engine engine) {
        Holdings holdings = new Holdings(engine.cluster(), engine.caches());
        engine.onStop().accept(holdings);
        granter = new ShareGranter(engine.cluster(), engine.metrics(), holdings, new ShareWriter(holdings));
        return Map.of("/tree-quotas", granter);
    }

    @Override
    public List<Subscription> leaderJobs(Engine engine, Sync sync) {
        ShareGranter own = requireNonNull(granter);
        return List.of(new QuotaController(sync, engine.caches(), own.holdings(), own.writer(), engine.grace()));
    }

    @Override
    public void afterRules(Draft draft) {
        // The label sends a namespace's requests to the webhook, and keeps all others from waiting for it.
        Facts facts = draft.facts();
        boolean limited = !over(draft.input().namespace().name(), draft.position(), facts.settings(), facts.inventory())
                .isEmpty();
        String label = limited ? "true" : null;
        if (!limited
                && (!facts.inventory().status(ALL).isKnown() || draft.position().isOrphan())) {
            boolean edited = draft.input().edited().contains(Counter.LABEL);
            label = (edited ? draft.input().ownBefore() : draft.own()).get(Counter.LABEL);
        }
        if (label != null || draft.own().containsKey(Counter.LABEL)) {
            draft.derive(OWNER, Counter.LABEL, label);
        }

        if (draft.position().ancestors().stream().anyMatch(ancestor -> mayHaveOne(ancestor, draft.facts()))) {
            draft.holds().add(new PodHold(OWNER, List.of(Counter.ID), List.of(), true));
        }
    }

    @Override
    public boolean derives(Key key, String value, RuleSet rules) {
        return key.equals(Counter.LABEL);
    }

    @Override
    public List<RuleResult> results(Plan plan) {
        String name = plan.after().name();
        List<RuleResult> results = new ArrayList<>();
        for (TreeQuota quota : in(name, plan.facts())) {
            quota.overBudget()
                    .ifPresent(problem -> results.add(RuleResult.failed(name, "TreeQuota/" + quota.name(), problem)));
        }
        return results;
    }

    /** A move must not take a namespace out of a budget that the requester could not change. */
    @Override
    public Optional<Verdict> check(
            NamespaceRequest request, Facts facts, MemoisedLookups lookups, Consumer<String> warn) {
        if (request.stored() == null || !request.edits(Keys.PARENT)) {
            return Optional.empty();
        }
        List<String> kept = facts.positionOf(request.namespace()).ancestors();
        Kind kind = TreeQuota.RESOURCE.kind();
        return facts.positionOf(request.stored()).ancestors().stream()
                .filter(ancestor -> !kept.contains(ancestor) && mayHaveOne(ancestor, facts))
                .filter(ancestor -> !lookups.allows(new ResourceAttributes(
                        "update", kind.group(), kind.version(), TreeQuota.RESOURCE.plural(), ancestor, "")))
                .findFirst()
                .map(ancestor -> new Verdict.Refuse("that would leave the TreeQuota of " + ancestor + ", for which "
                        + request.user() + " needs update on " + TreeQuota.RESOURCE
                        + " there; ask an administrator to move it"));
    }

    @Override
    public Desired desired(Plan plan, Inventory inventory) {
        Map<String, BigDecimal> lowest = new TreeMap<>();
        over(plan.after().name(), plan.position(), plan.facts().settings(), inventory)
                .forEach(quota ->
                        quota.hard().forEach((resource, limit) -> lowest.merge(resource, limit, BigDecimal::min)));
        if (!inventory.status(ALL).isKnown()
                || (lowest.isEmpty() && plan.position().isOrphan())) {
            return new Desired(List.of(), Set.of(OWNER), List.of());
        }
        ObjectNode manifest = Kind.QUOTA.newObject("", Counter.ID.name());
        manifest.withObject("/metadata/labels")
                .put(DesiredObject.LOCKED, "true")
                .put(Counter.LABEL.name(), "true");
        manifest.putObject("spec").set("hard", Quantities.toJson(lowest));
        lowest.replaceAll((resource, limit) -> BigDecimal.ZERO);
        return lowest.isEmpty()
                ? Desired.NOTHING
                : Desired.of(List.of(
                        new DesiredObject(Kind.QUOTA, manifest, OWNER, DesiredObject.Upkeep.REPAIR_AND_PRUNE, false)
                                .seeded(Counter.SHARE, Counter.format(lowest))));
    }

    /** Those that limit a namespace: its own, and each declared ancestor's, nearest first. */
    static List<TreeQuota> over(String name, Position position, Settings settings, Inventory inventory) {
        return Stream.concat(Stream.of(name), position.ancestors().stream())
                .filter(each -> !settings.excludes(each))
                .flatMap(each -> inventory.in(ALL, each).sorted(Comparator.comparing(TreeQuota::name)))
                .toList();
    }

    private static List<TreeQuota> in(String name, Facts facts) {
        return over(name, Position.OUTSIDE, facts.settings(), facts.inventory());
    }

    /** While the TreeQuotas are not known, any namespace may hold one. */
    private static boolean mayHaveOne(String name, Facts facts) {
        return !facts.inventory().status(ALL).isKnown() || !in(name, facts).isEmpty();
    }
}
