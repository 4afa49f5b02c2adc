package dev.nsmith.core.rules;

import static dev.nsmith.core.rules.Schema.integer;
import static dev.nsmith.core.rules.Schema.keys;
import static dev.nsmith.core.rules.Schema.list;
import static dev.nsmith.core.rules.Schema.object;
import static dev.nsmith.core.rules.Schema.text;
import static dev.nsmith.core.rules.Schema.textMap;
import static dev.nsmith.core.rules.Schema.texts;

import dev.nsmith.core.rules.KeysParser.Use;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The fields that a rule has whatever the features. */
public final class Spec {
    public static final RuleField<Integer> PRIORITY = new RuleField<>(
            "priority",
            integer("Rules apply in ascending order of priority and then name. The last to set a key wins.")
                    .and("default", 0),
            (field, rule) -> field.integer(0));

    static final RuleField<List<TextPattern>> INCLUDE_NAMES = new RuleField<>(
            "includeNames",
            texts(
                    "RE2 patterns, of which one must be found in the namespace's name. They are not globs, and only ^ and $ anchor them. A namespace must meet every condition that the rule has."),
            MatchParser::includeNames);

    static final RuleField<List<TextPattern>> EXCLUDE_NAMES = new RuleField<>(
            "excludeNames",
            texts("RE2 patterns. If one is found in the namespace's name, this rule does not apply."),
            (field, rule) -> PatternParser.parse(field, true));

    static final RuleField<List<Requirement>> SELECTOR = new RuleField<>(
            "selector",
            LabelSelector.schema(
                    "namespace",
                    "Selects namespaces by their own labels and those that the hierarchy and earlier rules set. {} selects all. Whoever can label a namespace chooses whether it matches."),
            (field, rule) -> MatchParser.requirements(field));

    static final RuleField<Instant> CREATED_AFTER = new RuleField<>(
            "createdAfter",
            text("Leaves namespaces that were created before this time alone, as in 2027-01-01T00:00:00Z.")
                    .and("format", "date-time"),
            (field, rule) -> field.instant());

    static final RuleField<Map<Key, Template>> LABELS = new RuleField<>(
            "labels",
            textMap("Labels that are set, and put back when someone changes or drops them."),
            (field, rule) -> rule.keys(Use.ENFORCED).values(rule.spec, List.of(Key.Section.LABEL)));

    static final RuleField<Map<Key, Template>> ANNOTATIONS = new RuleField<>(
            "annotations",
            textMap("Annotations that are set, and put back when someone changes or drops them."),
            (field, rule) -> rule.keys(Use.ENFORCED).values(rule.spec, List.of(Key.Section.ANNOTATION)));

    public static final RuleField<Map<Key, Template>> DEFAULTS = new RuleField<>(
            "defaults",
            keys(
                    "Keys that are set where they are absent. Each follows edits of the rule until a user sets another value.",
                    Schema::textMap,
                    "Default %s."),
            (field, rule) -> rule.keys(Use.DEFAULT).values(field, Key.Section.ALL));

    public static final RuleField<List<Key>> REMOVE = new RuleField<>(
            "remove",
            keys(
                    "Keys that are removed. This is final, so they do not return when the rule goes.",
                    Schema::texts,
                    "Keys of the %s to remove."),
            (field, rule) -> rule.keys(Use.REMOVED).names(field));

    /** A name that ends in {@code *} is a prefix. */
    public static final RuleField<List<Key>> INHERIT = new RuleField<>(
            "inherit",
            keys(
                    "Keys that are enforced at the parent namespace's value. Where there is none, the namespace's own value or a default stands. A trailing * matches keys by prefix.",
                    Schema::texts,
                    "Keys of the %s to inherit."),
            (field, rule) -> rule.keys(Use.INHERITED).names(field));

    static final RuleField<List<ObjectTemplate>> RESOURCES = new RuleField<>(
            "resources",
            list(
                    "Objects to keep in each matching namespace. The fields given here are repaired, and an object is deleted once no rule wants it. One annotated nsmith.dev/create-only \"true\" is only created. One annotated nsmith.dev/prune \"false\" is never deleted, and a PersistentVolumeClaim only with \"true\".",
                    object("A manifest of a namespaced kind, with apiVersion, kind and metadata.name.")
                            .and("x-kubernetes-preserve-unknown-fields", true)),
            ResourceParser::parse);

    public static final RuleField<Boolean> ADOPT = flag(
            "adopt",
            false,
            "Whether to repair an object in resources that someone else made under the same name. Such an object is never deleted, and gets its old values back when the rule stops applying.");

    static final RuleField<Boolean> PRUNE =
            flag("prune", true, "Whether what the rule adds is recorded, and taken back when the rule stops applying.");

    public static final RuleField<Integer> MAX_TAKE_BACK = new RuleField<>(
            "maxTakeBack",
            integer(
                            "If an edit makes more namespaces than this stop matching, only RoleBindings and Roles are taken back from them, until the edit is undone or this is raised. The default is 20.")
                    .and("minimum", 0),
            (field, rule) -> {
                int max = field.integer(20);
                if (max < 0) {
                    field.error("cannot be negative");
                }
                return max;
            });

    public static final RuleField<Boolean> LOCK = flag(
            "lock",
            false,
            "Whether only nsmith and administrators may change or delete the rule's quotas, limit ranges, network policies, ConfigMaps, Secrets, Roles and RoleBindings. It adopts those too.");

    static final RuleField<Rule.Mode> MODE = new RuleField<>(
            "mode",
            text("With Audit the rule changes nothing and takes nothing back, and status.wouldChange says what enforcing it would do. The default is Enforce.")
                    .and("enum", List.of("Enforce", "Audit")),
            (field, rule) -> field.oneOf(List.of("Enforce", "Audit")).orElse("").equals("Audit")
                    ? Rule.Mode.AUDIT
                    : Rule.Mode.ENFORCE);

    static final RuleField<List<TextPattern>> INCLUDE_CREATORS = new RuleField<>(
            "includeCreators",
            texts(
                    "RE2 patterns, of which one must be found in the name of the user who created the namespace. One whose creator was not recorded does not match."),
            (field, rule) -> PatternParser.parse(
                    field.notEmpty("everyone or nobody; list a pattern, or drop the field"), false));

    static final RuleField<List<TextPattern>> EXCLUDE_CREATORS = new RuleField<>(
            "excludeCreators",
            texts("RE2 patterns. If one is found in the recorded creator's name, this rule does not apply."),
            (field, rule) -> PatternParser.parse(field, false));

    public static final RuleField<Lookup> LOOKUP = new RuleField<>("lookup", Lookup.SCHEMA, Lookup::parse);

    public static final RuleField<Constraints> REQUIRE =
            new RuleField<>("require", Constraints.SCHEMA, Constraints::parse);

    public static final RuleField<Boolean> PROTECT = flag(
            "protect",
            false,
            "Whether nobody may delete the namespace until it is annotated nsmith.dev/allow-delete \"true\".");

    public static final RuleField<Boolean> HOLD_PODS = flag(
            "holdPods",
            false,
            "Whether a new namespace admits no Pod until the rule's resources are in place and its quotas count.");

    public static final RuleField<Expression> WHEN = new RuleField<>(
            "when",
            text(
                    "A CEL expression that must be true too for a namespace to match. Where it fails, the namespace stays as it is."),
            (field, rule) ->
                    rule.templates().expression(field, Expression.Use.CONDITION).orElse(null));

    public static final RuleField<List<Exemption>> EXCEPTIONS =
            new RuleField<>("exceptions", Exemption.SCHEMA, (field, rule) -> Exemption.parse(field));

    public static final RuleField<Template> PARENT = new RuleField<>(
            "parent",
            text(
                    "The parent of a new namespace that has none and is no root, as in team-${match.team}. Its creator needs the right to join that parent. Existing namespaces join only in an administrator's backfill."),
            (field, rule) -> {
                Optional<Template> parent = rule.templates().parse(field);
                parent.filter(name -> !Syntax.isNamespaceName(KeySyntax.sample(name)))
                        .ifPresent(name -> field.refuse("cannot name a namespace; use a-z, 0-9 and -"));
                return parent.orElse(null);
            });

    static final List<RuleField<?>> ALL = List.of(
            PRIORITY,
            INCLUDE_NAMES,
            EXCLUDE_NAMES,
            SELECTOR,
            CREATED_AFTER,
            LABELS,
            ANNOTATIONS,
            DEFAULTS,
            REMOVE,
            INHERIT,
            RESOURCES,
            ADOPT,
            PRUNE,
            MAX_TAKE_BACK,
            LOCK,
            MODE,
            INCLUDE_CREATORS,
            EXCLUDE_CREATORS,
            LOOKUP,
            REQUIRE,
            PROTECT,
            HOLD_PODS,
            WHEN,
            EXCEPTIONS,
            PARENT);

    private Spec() {}

    private static RuleField<Boolean> flag(String name, boolean otherwise, String description) {
        Schema schema = Schema.flag(description + " The default is " + otherwise + ".");
        return new RuleField<>(name, schema, (field, rule) -> field.flag(otherwise));
    }
}
