package dev.nsmith.cli.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.ObjectChange;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Write;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import java.util.Collection;
import java.util.Locale;
import java.util.function.Function;

/** The {@code -o json} form of a plan or a backfill. Programs rely on it, so fields are only ever added. */
public final class ReportJson {
    private ReportJson() {}

    public static JsonNode of(Report report) {
        ObjectNode json = Json.object();
        json.set("namespaces", array(report.results(), ReportJson::of));
        json.set("warnings", array(report.general(), ReportJson::problem));
        json.putObject("totals")
                .put("namespaces", report.examined())
                .put("changed", report.changed().size())
                .put("failed", report.failed().size())
                .put("keysAdded", report.keys(ChangeType.ADD))
                .put("keysChanged", report.keys(ChangeType.CHANGE))
                .put("keysRemoved", report.keys(ChangeType.REMOVE))
                .put("objectsCreated", report.objects(ChangeType.ADD))
                .put("objectsUpdated", report.objects(ChangeType.CHANGE))
                .put("objectsDeleted", report.objects(ChangeType.REMOVE));
        return json;
    }

    static ObjectNode of(NamespaceResult result) {
        ObjectNode json = Json.object().put("name", result.namespace());
        json.set("changes", array(result.keyChanges(), ReportJson::keyChange));
        json.put("recordChanged", result.changes().stream().anyMatch(Change::isRecord));
        json.set("objects", array(result.objects(), ReportJson::objectChange));
        json.set("warnings", array(result.problems(), ReportJson::problem));
        return json.put("error", result.failure());
    }

    static <T> ArrayNode array(Collection<T> items, Function<T, JsonNode> toJson) {
        return Json.array().addAll(items.stream().map(toJson).toList());
    }

    static ObjectNode key(Key key) {
        return Json.object().put("type", key.section().noun()).put("key", key.name());
    }

    static ObjectNode source(Write write) {
        return Json.object()
                .put("cause", write.cause() == Write.Cause.KEPT ? "held" : word(write.cause()))
                .put("rule", write.owner().isRule() ? write.owner().name() : null);
    }

    static ObjectNode object(Kind kind, String name, String source) {
        return Json.object()
                .put("group", kind.group())
                .put("kind", kind.name())
                .put("name", name)
                .put("source", source);
    }

    private static JsonNode keyChange(Change change) {
        return key(change.key())
                .put("action", word(ChangeType.of(change)))
                .put("old", change.from())
                .put("new", change.to())
                .setAll(source(change.reason()));
    }

    private static JsonNode objectChange(ObjectChange change) {
        return object(change.kind(), change.name(), change.source())
                .put("action", change.action().toString())
                .set("changes", array(change.fields(), ReportJson::fieldChange));
    }

    private static JsonNode fieldChange(ObjectChange.FieldChange field) {
        return Json.object()
                .put("path", field.path())
                .<ObjectNode>set("old", field.from().isMissingNode() ? null : field.from())
                .set("new", field.to().isMissingNode() ? null : field.to());
    }

    private static JsonNode problem(Problem problem) {
        return Json.object()
                .put("reason", problem.reason().toString())
                .put("rule", problem.rule())
                .put("message", problem.message());
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
