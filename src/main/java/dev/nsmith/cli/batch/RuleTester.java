package dev.nsmith.cli.batch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cli.report.TestReport;
import dev.nsmith.core.admission.Admission;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.admission.Verdict;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Inventory;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Tree;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.objects.ObjectSources;
import dev.nsmith.core.objects.PlannedObjects;
import dev.nsmith.core.objects.Subset;
import dev.nsmith.core.plan.Facts;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.PlanInput;
import dev.nsmith.core.plan.Planner;
import dev.nsmith.core.plan.Resolver;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.plan.TakeBack;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.core.rules.RuleTest;
import dev.nsmith.engine.source.RuleTestFiles;
import dev.nsmith.feature.hierarchy.Hierarchy;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a RuleTest through the webhook's own decision, with no cluster. */
public record RuleTester(Settings settings, RuleSet rules) {
    public TestReport.Result run(RuleTestFiles.Located located) {
        RuleTest test = located.test();
        PlannedObjects planned = new PlannedObjects();
        Facts facts = factsWith(test.existing(), test.objectsGiven(), planned);
        NamespaceRequest request = requestOf(test, facts).withGroups(test.groups());
        Verdict verdict =
                Admission.decide(request, facts, TakeBack.EDITS, Hierarchy.asTenant(facts.tree(), Resolver.NONE));
        String refusal = verdict instanceof Verdict.Refuse refuse ? refuse.reason() : "";
        List<String> differences = verdict instanceof Verdict.Admit admit
                ? differences(test, request.namespace(), facts, planned, admit)
                : differences(test, refusal);
        return new TestReport.Result(test.name(), located.file(), located.line(), refusal, differences);
    }

    private static List<String> differences(RuleTest test, String refusal) {
        if (!test.refused()) {
            return List.of("expected it to be admitted, but it is refused: " + refusal);
        }
        return test.message() == null || test.message().matches(refusal)
                ? List.of()
                : List.of("expected a refusal that matches "
                        + Text.quote(test.message().toString()) + ", got: " + refusal);
    }

    private List<String> differences(
            RuleTest test, Namespace requested, Facts facts, PlannedObjects planned, Verdict.Admit admit) {
        if (test.refused()) {
            return List.of("expected it to be refused, but it is admitted");
        }
        Map<Key, String> keys = admit.applyTo(requested).keys();
        List<String> differences = new ArrayList<>();
        test.keys().forEach((key, expected) -> {
            if (!expected.equals(Optional.ofNullable(keys.get(key)))) {
                differences.add(key + ": expected " + shown(expected.orElse(null)) + ", got " + shown(keys.get(key)));
            }
        });
        String name = test.namespace().name();
        PlanInput admitted = PlanInput.stored(requested.withKeys(keys));
        List<DesiredObject> objects = settings.excludes(name)
                ? List.of()
                : ObjectSources.offline(Planner.plan(admitted, facts, TakeBack.EDITS), planned)
                        .objects();
        test.objects().forEach(expected -> differences.addAll(Subset.differences(expected, objects, name)));
        for (JsonNode unwanted : test.noObjects()) {
            for (DesiredObject object : objects) {
                if (Subset.differences(unwanted, List.of(object), requested.name())
                        .isEmpty()) {
                    differences.add("expected no such object, got " + object.id() + " (" + object.owner() + ")");
                }
            }
        }
        if (!differences.isEmpty()) {
            admit.warnings().forEach(warning -> differences.add("warning: " + warning));
        }
        return differences;
    }

    /** An update starts from the old keys as the rules left them, and changes what differs. */
    private static NamespaceRequest requestOf(RuleTest test, Facts facts) {
        Namespace old = test.old();
        if (old == null) {
            return new NamespaceRequest(test.namespace(), null, false, test.creator());
        }
        PlanInput input = PlanInput.stored(new Namespace(old.name(), "test", "1", facts.now(), false, old.keys()));
        Namespace stored = Planner.plan(input.createdBy(test.creator()).joining(true), facts, TakeBack.EDITS)
                .after();
        Map<Key, String> keys = new HashMap<>(stored.keys());
        old.keysDifferingFrom(test.namespace())
                .forEach(key ->
                        keys.compute(key, (unused, value) -> test.namespace().get(key)));
        return new NamespaceRequest(stored.withKeys(keys), stored, false, test.creator());
    }

    private static String shown(@Nullable String value) {
        return value == null ? "none" : Text.quote(value);
    }

    /** The namespaces that exist have had the rules applied too, parents first. */
    private Facts factsWith(List<Namespace> existing, List<JsonNode> objects, PlannedObjects planned) {
        Map<String, Namespace> all = new HashMap<>();
        existing.forEach(namespace -> all.put(namespace.name(), namespace));
        List<Namespace> managed = all.values().stream()
                .filter(namespace -> !settings.excludes(namespace.name()))
                .toList();
        Tree tree = Tree.of(managed).withLookup(name -> settings.excludes(name) ? null : all.get(name));
        String installation = Facts.installation("test", true);
        Facts facts = new Facts(
                settings, installation, rules, tree, Inventory.of(objects), Facts.Writer.PERSON, Instant.now());
        managed.stream()
                .sorted(Comparator.comparing(
                        namespace -> facts.positionOf(namespace).ancestors().size()))
                .toList()
                .forEach(namespace -> {
                    Plan plan = Planner.plan(PlanInput.stored(namespace), facts, TakeBack.EDITS);
                    all.put(namespace.name(), plan.after());
                    planned.add(plan, ObjectSources.diffOffline(plan, planned).all(ObjectAction.Write.class));
                });
        return facts;
    }
}
