package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns the settings of Deckhouse's namespace-configurator module into NamespaceRules that mean the same. */
public final class Deckhouse {
    /** In Deckhouse's values and its older ConfigMap, the key of the module's settings. */
    public static final String SETTINGS_KEY = "namespaceConfigurator";

    private static final String MODULE = "namespace-configurator";
    private static final String ENTRIES = "configurations";
    private static final List<String> IGNORED_HERITAGE = List.of("upmeter", "deckhouse", "multitenancy-manager");
    /** Rules of one priority apply in the order of their names, whose numbers have four digits. */
    private static final int MAX_ENTRIES = 9999;

    /** One entry as a rule. Its findings point into the settings, not into the manifest. */
    public record Entry(FieldPath path, ObjectNode manifest, ParsedRule parsed) {}

    /** The findings are those that concern no one entry. */
    public record Conversion(List<Entry> entries, List<Finding> errors, List<Finding> warnings) {}

    private Deckhouse() {}

    public static boolean isSettings(JsonNode document) {
        return switch (document.path("kind").asText()) {
            case "ModuleConfig" -> Json.name(document).equals(MODULE);
            case "ConfigMap" -> holdsSettings(document.path("data"));
            case "" -> document.has(ENTRIES) || holdsSettings(document);
            default -> false;
        };
    }

    /** Numbers the rules on from the entries of earlier documents. */
    public static Conversion convert(JsonNode document, int earlierEntries, RuleParser parser) {
        Field root = Field.root(document);
        List<Entry> entries = new ArrayList<>();
        for (Field entry : entriesInForce(root)) {
            int number = earlierEntries + entries.size() + 1;
            if (number > MAX_ENTRIES) {
                entry.error("is past the limit of " + MAX_ENTRIES + " entries");
                break;
            }
            entries.add(entry(entry, String.format(Locale.ROOT, "%s-%04d", MODULE, number), parser));
        }
        return new Conversion(List.copyOf(entries), List.copyOf(root.errors()), List.copyOf(root.warnings()));
    }

    private static boolean holdsSettings(JsonNode values) {
        return values.has(SETTINGS_KEY) || values.has(SETTINGS_KEY + "Enabled");
    }

    private static List<Field> entriesInForce(Field root) {
        String kind = root.json().path("kind").asText();
        if (kind.equals("ModuleConfig")) {
            root.allowing(List.of("apiVersion", "kind", "metadata", "spec", "status"));
            Field spec = root.get("spec").allowing(List.of("version", "enabled", "settings", "maintenance"));
            return entriesInForce(spec.get("settings"), spec.get("enabled"));
        }
        Field values = kind.equals("ConfigMap") ? root.get("data") : root;
        return entriesInForce(
                holdsSettings(values.json()) ? values.get(SETTINGS_KEY) : values, values.get(SETTINGS_KEY + "Enabled"));
    }

    private static List<Field> entriesInForce(Field settings, Field enabled) {
        // A ConfigMap can only hold the switch as text.
        String word = enabled.json().asText();
        if (word.equals("false") || (!word.equals("true") && !enabled.flag(true))) {
            enabled.warn("the module is disabled, so its settings give no rules");
            return List.of();
        }
        return settings.allowing(List.of(ENTRIES)).get(ENTRIES).items();
    }

    private static Entry entry(Field entry, String name, RuleParser parser) {
        entry.allowing(List.of("includeNames", "excludeNames", "labels", "annotations"));
        if (entry.json().isObject()) {
            entry.get("includeNames").required("list a pattern, such as \".*\" for every name");
        }
        ObjectNode manifest =
                Json.object().put("apiVersion", RuleParser.API_VERSION).put("kind", RuleParser.KIND);
        manifest.putObject("metadata").put("name", name);
        ObjectNode spec = manifest.putObject("spec");
        for (String patterns : List.of("includeNames", "excludeNames")) {
            if (entry.get(patterns).isPresent()) {
                spec.set(patterns, entry.get(patterns).json());
            }
        }
        spec.putObject("selector")
                .putArray("matchExpressions")
                .addObject()
                .put("key", "heritage")
                .put("operator", "NotIn")
                .set("values", Json.tree(IGNORED_HERITAGE));
        Map<FieldPath, FieldPath> origins = new HashMap<>(Map.of(FieldPath.ROOT.field("spec"), entry.path()));
        KeysParser.SECTIONS.forEach(section -> copyKeys(entry.get(section), spec, origins));
        // Deckhouse keeps no record, and so never takes a key back.
        spec.put("prune", false);

        ParsedRule parsed = parser.parse(manifest);
        return new Entry(
                entry.path(),
                manifest,
                new ParsedRule(
                        name, parsed.rule(), traced(parsed.errors(), origins), traced(parsed.warnings(), origins)));
    }

    private static void copyKeys(Field map, ObjectNode spec, Map<FieldPath, FieldPath> origins) {
        String section = map.name();
        for (Field key : map.entries()) {
            if (key.isPresent()) {
                key.text()
                        .ifPresent(value ->
                                spec.withObjectProperty(section).put(key.name(), TemplateParser.escape(value)));
            } else {
                ArrayNode removed = spec.withObjectProperty("remove").withArrayProperty(section);
                origins.put(
                        FieldPath.ROOT
                                .field("spec")
                                .field("remove")
                                .field(section)
                                .item(removed.size()),
                        key.path());
                removed.add(key.name());
            }
        }
    }

    private static List<Finding> traced(List<Finding> findings, Map<FieldPath, FieldPath> origins) {
        return findings.stream()
                .map(finding -> new Finding(origin(finding.path(), origins), finding.message()))
                .toList();
    }

    private static FieldPath origin(FieldPath path, Map<FieldPath, FieldPath> origins) {
        FieldPath known = path.equals(FieldPath.ROOT) ? path : origins.get(path);
        return known != null ? known : new FieldPath(origin(path.up(), origins), path.name(), path.index());
    }
}
