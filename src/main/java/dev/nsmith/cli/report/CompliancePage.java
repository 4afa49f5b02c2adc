package dev.nsmith.cli.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.mustachejava.DefaultMustacheFactory;
import dev.nsmith.cli.report.ComplianceReport.Tally;
import dev.nsmith.core.model.RuleResult;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Quantities;
import dev.nsmith.kube.model.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;

/** A report as one page that needs no network. The template escapes every value. */
public final class CompliancePage {
    /** The rest are folded, so that the table stays within reach. */
    private static final int TREES_SHOWN = 6;

    private static final int USERS_SHOWN = 3;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm 'UTC'");

    private CompliancePage() {}

    public static String of(ComplianceReport report) throws IOException {
        List<RuleResult> results = report.results().stream()
                .sorted(Comparator.comparing(RuleResult::result))
                .toList();
        List<Tally> tallies = report.tallies().stream()
                .sorted(Comparator.comparingLong(tally -> -tally.fail()))
                .toList();
        List<ObjectNode> trees = report.forest().tops().stream()
                .map(top -> tree(top, report.forest().objects()))
                .sorted(Comparator.comparingDouble(tree -> -tree.path("fullest").asDouble()))
                .toList();
        ObjectNode page = ((ObjectNode) Json.tree(report.totals()))
                .put("time", TIME.format(report.time().atOffset(ZoneOffset.UTC)))
                .put("failing", report.hasFailures())
                .put(
                        "exceptions",
                        results.stream().filter(ComplianceReport::isException).count())
                .put("hasTrees", !trees.isEmpty())
                .put("moreTrees", trees.size() > TREES_SHOWN ? String.valueOf(trees.size() - TREES_SHOWN) : "");
        page.set("rules", Json.tree(tallies));
        page.set("results", ReportJson.array(results, ComplianceReport::toJson));
        page.putArray("trees").addAll(trees.stream().limit(TREES_SHOWN).toList());
        page.putArray("otherTrees").addAll(trees.stream().skip(TREES_SHOWN).toList());
        StringWriter html = new StringWriter();
        new DefaultMustacheFactory("dev/nsmith/cli/report")
                .compile("page.mustache")
                .execute(html, Json.MAPPER.convertValue(page, Object.class))
                .flush();
        return html.toString();
    }

    private static ObjectNode tree(Forest.Node top, TreeObjects objects) {
        List<String> members =
                top.flattened().map(node -> node.namespace().name()).toList();
        ObjectNode tree = Json.object()
                .put("name", top.namespace().name())
                .put("note", top.note())
                .put("size", Text.count(members.size(), "namespace"))
                .put("drawing", String.join("\n", new Forest(List.of(top), objects).toText(new Style(false))));
        ArrayNode budgets = tree.putArray("budgets");
        members.stream().flatMap(objects::quotasIn).forEach(quota -> {
            List<String> users =
                    quota.usedBy().keySet().stream().limit(USERS_SHOWN).toList();
            ArrayNode bars = budgets.addObject()
                    .put("title", quota.namespace() + "/" + quota.name())
                    .put("trouble", quota.reason().equals("Enforced") ? "" : quota.reason())
                    .put("users", String.join(", ", users))
                    .putArray("bars");
            quota.hard().forEach((resource, limit) -> {
                BigDecimal used = quota.used().getOrDefault(resource, BigDecimal.ZERO);
                double part = used.doubleValue() / Math.max(limit.doubleValue(), 1e-9);
                tree.put("fullest", Math.max(part + 1, tree.path("fullest").asDouble()));
                bars.addObject()
                        .put("resource", resource)
                        .put("text", Quantities.format(resource, used) + " of " + Quantities.format(resource, limit))
                        .put("percent", Math.round(100 * Math.min(1, part)))
                        .put("state", part > 1 ? "over" : part >= 0.9 ? "full" : "");
            });
        });
        return tree;
    }
}
