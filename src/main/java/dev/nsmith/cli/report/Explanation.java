package dev.nsmith.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.objects.Compliance;
import dev.nsmith.core.objects.Diff;
import dev.nsmith.core.plan.Evaluation;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.plan.Write;
import dev.nsmith.core.rules.ClusterScoped;
import dev.nsmith.core.rules.Match;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.feature.children.ChildPolicy;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where each key and object of one namespace comes from, and why each other rule does not match.
 *
 * @param pending what would change
 * @param ifEnforced null unless some rule is in Audit mode
 */
public record Explanation(
        Plan plan,
        RuleSet rules,
        List<DesiredObject> objects,
        NamespaceResult pending,
        TreeObjects tree,
        @Nullable Diff ifEnforced) {

    /** One value that a key had on the way; with no write, the users' own. */
    private record Layer(@Nullable String value, @Nullable Write write) {
        String source(Key key) {
            String writer = key.equals(Keys.NAME) ? "Kubernetes" : "its users";
            return "  (" + (write == null ? writer : write.describe()) + ")";
        }

        ObjectNode toJson() {
            ObjectNode json = Json.object().put("value", value);
            return write == null ? json.put("cause", "user").putNull("rule") : json.setAll(ReportJson.source(write));
        }
    }

    /** Without {@code all}, the rules that are for other names are only counted. */
    public List<String> toText(Style style, boolean all) {
        Map<String, RuleResult> audits = audits();
        Stream<String> inTree = Stream.concat(
                tree.notes(plan.after(), plan.position(), true).stream(),
                ChildPolicy.of(plan).map(ChildPolicy::describe).stream());
        List<String> out = new ArrayList<>();
        out.add(style.bold("Namespace " + plan.after().name() + (exists() ? "" : " (as it would be if created now)")));
        section(out, "Keys", keyLines().stream(), style::plain);
        section(out, "Objects", objects.stream().map(each -> each.id() + "  (" + each.owner() + ")"), style::plain);
        section(out, "In its tree", inTree, style::plain);
        section(out, "Expressions", evaluations().map(Explanation::line).distinct(), style::plain);
        section(out, "Rules that match, in order", plan.trace().applied().stream(), style::plain);
        section(
                out,
                "Rules in Audit mode, if all were enforced",
                audits.values().stream().map(Explanation::line),
                style::plain);
        section(out, "Rules that do not match", mismatchLines(audits.keySet(), all).stream(), style::plain);
        section(out, "Still to change", exists() ? Lines.of(pending).stream() : Stream.empty(), style::change);
        section(out, "Warnings", pending.problems().stream().map(Problem::describe), style::warning);
        return out;
    }

    private List<String> keyLines() {
        List<String> lines = new ArrayList<>();
        layers().forEach((key, layers) -> {
            Layer top = layers.get(0);
            lines.add(key + (top.value == null ? " is removed" : " = " + Text.quote(top.value)) + top.source(key));
            for (Layer below : layers.subList(1, layers.size())) {
                String value = below.value == null ? "its removal" : Text.quote(below.value);
                lines.add("    overrides " + value + below.source(key));
            }
        });
        return lines;
    }

    private List<String> mismatchLines(Set<String> audited, boolean all) {
        List<String> lines = new ArrayList<>();
        Map<String, String> mismatches = mismatches();
        mismatches.keySet().removeAll(audited);
        mismatches.forEach((rule, why) -> {
            if (all || !(mismatchOf(rule) instanceof Match.OtherName)) {
                lines.add(rule + ": " + why);
            }
        });
        int folded = mismatches.size() - lines.size();
        if (folded > 0) {
            lines.add(Text.count(folded, "rule") + " for other names; --all lists each");
        }
        return lines;
    }

    private static String line(Evaluation run) {
        String outcome = run.outcome().hasFailed()
                ? " failed: " + run.outcome().error()
                : " = " + Text.shorten(run.outcome().value().toString(), 200);
        return run.expression() + outcome + "  (rule " + run.rule() + ")";
    }

    private static String line(RuleResult result) {
        return result.rule() + ": " + result.result() + (result.message().isEmpty() ? "" : ": " + result.message());
    }

    public JsonNode toJson() {
        ObjectNode json = Json.object().put("name", plan.after().name()).put("exists", exists());
        ArrayNode keys = json.putArray("keys");
        layers().forEach((key, layers) -> {
            ObjectNode entry = ReportJson.key(key).setAll(layers.get(0).toJson());
            entry.set("overrides", ReportJson.array(layers.subList(1, layers.size()), Layer::toJson));
            keys.add(entry);
        });
        ArrayNode wanted = json.putArray("objects");
        objects.forEach(object -> wanted.add(ReportJson.object(
                object.kind(), object.id().name(), object.owner().toString())));
        ArrayNode verdicts = json.putArray("rules");
        plan.trace().applied().forEach(rule -> verdicts.add(verdict(rule, null)));
        mismatches().forEach((rule, why) -> verdicts.add(verdict(rule, why)));
        json.set("audits", ReportJson.array(audits().values(), ComplianceReport::toJson));
        json.set("expressions", ReportJson.array(evaluations().toList(), Explanation::toJson));
        json.setAll(tree.toJson(plan.after(), plan.position().ancestors()));
        return json.set("pending", ReportJson.of(pending));
    }

    private static JsonNode toJson(Evaluation run) {
        return Json.object()
                .put("rule", run.rule())
                .put("expression", run.expression().source())
                .put("error", run.outcome().hasFailed() ? run.outcome().error() : null)
                .set("value", run.outcome().hasFailed() ? null : run.outcome().value());
    }

    private static JsonNode verdict(String rule, @Nullable String mismatch) {
        return Json.object().put("name", rule).put("matches", mismatch == null).put("reason", mismatch);
    }

    /** The Namespace and every object that it gets, without nsmith's own record and marks. */
    public List<JsonNode> toManifests() {
        String name = plan.after().name();
        ObjectNode namespace = Resource.NAMESPACES.kind().newObject("", name);
        new TreeMap<>(plan.after().keys()).forEach((key, value) -> {
            if (!key.equals(Keys.RECORD)) {
                namespace.withObject("/metadata/" + key.section().field()).put(key.name(), value);
            }
        });
        List<JsonNode> manifests = new ArrayList<>(List.of(namespace));
        for (DesiredObject object : objects) {
            Kind kind = object.kind().version().equals(Kind.SERVED)
                    ? new Kind(object.kind().group(), "v1", object.kind().name())
                    : object.kind();
            ObjectNode manifest = kind.newObject("", "").setAll(Secrets.hidden(object.manifest()));
            if (!ClusterScoped.includes(kind)) {
                manifest.withObjectProperty("metadata").put("namespace", name);
            }
            manifests.add(manifest);
        }
        return manifests;
    }

    private Match.@Nullable Mismatch mismatchOf(String rule) {
        Plan judging = ifEnforced != null && rules.isAudited(rule) ? ifEnforced.plan() : plan;
        return judging.trace().mismatches().get(rule);
    }

    private Stream<Evaluation> evaluations() {
        List<Evaluation> rehearsed =
                ifEnforced == null ? List.of() : ifEnforced.plan().trace().evaluations();
        return Stream.concat(
                plan.trace().evaluations().stream(), rehearsed.stream().filter(run -> rules.isAudited(run.rule())));
    }

    private Map<String, RuleResult> audits() {
        Map<String, RuleResult> results = new LinkedHashMap<>();
        if (ifEnforced != null) {
            Compliance.of(ifEnforced, List.of()).forEach(result -> results.put(result.rule(), result));
        }
        results.keySet().removeIf(rule -> !rules.isAudited(rule));
        return results;
    }

    private boolean exists() {
        return !plan.after().resourceVersion().isEmpty();
    }

    /** For each key, the value that stands and then those that it overrode. */
    private SortedMap<Key, List<Layer>> layers() {
        SortedMap<Key, List<Layer>> all = new TreeMap<>();
        plan.trace().own().forEach((key, value) -> all.put(key, new ArrayList<>(List.of(new Layer(value, null)))));
        plan.trace()
                .writes()
                .forEach((key, writes) -> writes.forEach(write -> {
                    List<Layer> layers = all.computeIfAbsent(key, unused -> new ArrayList<>());
                    // What is set and not recorded looks like the users' own in the next pass.
                    layers.removeIf(below ->
                            below.write() == null && !write.recorded() && Objects.equals(below.value(), write.value()));
                    layers.add(0, new Layer(write.value(), write));
                }));
        return all;
    }

    private SortedMap<String, String> mismatches() {
        SortedMap<String, String> reasons = new TreeMap<>();
        plan.trace().mismatches().forEach((rule, mismatch) -> reasons.put(rule, mismatch.describe()));
        rules.invalid().forEach((rule, why) -> reasons.put(rule, "it is invalid: " + why));
        for (Rule rule : rules.audited()) {
            Match.Mismatch why = mismatchOf(rule.name());
            reasons.put(rule.name(), "it is in Audit mode" + (why == null ? "" : ", and " + why.describe()));
        }
        return reasons;
    }

    private static void section(List<String> out, String title, Stream<String> lines, UnaryOperator<String> style) {
        List<String> indented = lines.map(line -> "  " + style.apply(line)).toList();
        if (!indented.isEmpty()) {
            out.addAll(List.of("", title + ":"));
            out.addAll(indented);
        }
    }
}
