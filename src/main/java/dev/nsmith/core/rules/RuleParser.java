package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.List;
import java.util.stream.Stream;

/** Checks and compiles a NamespaceRule, whether it comes from the cluster, an admission request or a file. */
public final class RuleParser {
    public static final String API_VERSION = "nsmith.dev/v1";
    public static final String KIND = "NamespaceRule";
    public static final Resource RESOURCE = Resource.clusterScoped(API_VERSION, KIND, "namespacerules");

    /** Far above any real manifest, and far below what would overflow the stack. */
    public static final int MAX_DEPTH = 64;

    private final List<RuleField<?>> fields;

    public RuleParser(List<RuleField<?>> ofFeatures) {
        this.fields = Stream.concat(Spec.ALL.stream(), ofFeatures.stream()).toList();
    }

    /** By name, the type of each field of {@code spec}. */
    public ObjectNode properties() {
        ObjectNode properties = Json.object();
        fields.forEach(field -> properties.set(field.name, field.schema.json()));
        return properties;
    }

    /** Of a whole rule, as far as its {@code spec} goes. */
    public Schema schema() {
        return Schema.object("").with("spec", Schema.object("").and("properties", properties()));
    }

    /** Never throws, and reports every problem that it can find. */
    public ParsedRule parse(JsonNode namespaceRule) {
        Field root = Field.root(namespaceRule);
        Rule rule = null;
        if (isDeeperThan(MAX_DEPTH, namespaceRule.path("spec"))) {
            root.get("spec").error("is nested deeper than the limit of " + MAX_DEPTH + " levels");
        } else {
            rule = rule(root);
        }
        return new ParsedRule(
                Json.name(namespaceRule),
                root.errors().isEmpty() ? rule : null,
                List.copyOf(root.errors()),
                List.copyOf(root.warnings()));
    }

    /** A valid rule as {@code kubectl apply} should get it: without what a cluster has added. */
    public static ObjectNode authored(JsonNode namespaceRule) {
        return ObjectMeta.authored(namespaceRule);
    }

    private Rule rule(Field root) {
        root.allowing(List.of("apiVersion", "kind", "metadata", "spec", "status"));
        expect(root.get("apiVersion"), API_VERSION);
        expect(root.get("kind"), KIND);
        String name = ObjectMeta.name(root)
                .required("give the rule a name")
                .text(Syntax::isSubdomain, "is not a valid name; use up to 253 of a-z, 0-9, '-' and '.'");
        Field spec = root.get("spec")
                .required("it says which namespaces the rule is for, and what they get")
                .allowing(fields.stream().map(field -> field.name).toList());
        return new SpecReader(spec, Columns.UNKNOWN).rule(name, fields);
    }

    /** An absent one passes, since the items of a list from the API server need not repeat their type. */
    static void expect(Field field, String wanted) {
        field.text()
                .filter(text -> !text.equals(wanted))
                .ifPresent(text -> field.error("must be " + wanted + ", not " + Text.quote(text)));
    }

    private static boolean isDeeperThan(int levels, JsonNode node) {
        return levels < 0 || node.valueStream().anyMatch(child -> isDeeperThan(levels - 1, child));
    }
}
