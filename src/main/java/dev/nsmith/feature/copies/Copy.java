package dev.nsmith.feature.copies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.rules.Field;
import dev.nsmith.core.rules.FieldPath;
import dev.nsmith.core.rules.KeySyntax;
import dev.nsmith.core.rules.LabelSelector;
import dev.nsmith.core.rules.MatchParser;
import dev.nsmith.core.rules.ObjectTemplate;
import dev.nsmith.core.rules.ResourceParser;
import dev.nsmith.core.rules.RuleField;
import dev.nsmith.core.rules.Schema;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Selection;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a rule's {@code copy}.
 *
 * @param name empty for any
 * @param from empty to copy from the ancestors
 * @param as the copy's name, or empty for the source's
 * @param keys the only keys of its data to copy, or none for all
 * @param removed the labels and annotations that copies lack; a name that ends in {@code *} is a prefix
 * @param locked whether its rule locks the copies
 */
record Copy(
        Kind kind,
        String name,
        String from,
        LabelSelector selector,
        String as,
        List<String> keys,
        List<Key> removed,
        boolean locked)
        implements Input<Original> {
    static final String SHARE = "nsmith.dev/share";

    /** Each is a watch. */
    private static final int MAX_ENTRIES = 100;

    /** Of an object that a tenant shares. A larger one is read when a copy of it is to be written. */
    private static final long MAX_CACHED = 8 << 10;

    static final RuleField<List<Copy>> FIELD = new RuleField<>(
            "copy",
            Schema.list(
                    "Objects to copy into each matching namespace. A copy holds exactly its source's content, follows it, and is taken back like any other object.",
                    Schema.object("")
                            .requiring("apiVersion", "kind")
                            .with("apiVersion", Schema.text("Of the kind, such as v1."))
                            .with("kind", Schema.text("A namespaced kind, such as Secret."))
                            .with(
                                    "name",
                                    Schema.text(
                                            "The object's name. It takes no placeholder. With from, give this or a selector."))
                            .with("from", Schema.text("The namespace to copy from."))
                            .with(
                                    "fromAncestors",
                                    Schema.flag(
                                            "Whether to copy from each ancestor, of which the highest wins. Without a name or a selector, this takes the objects that are labelled nsmith.dev/share \"true\"."))
                            .with(
                                    "selector",
                                    LabelSelector.schema(
                                            "object", "Selects the sources by their labels. {} selects all."))
                            .with("as", Schema.text("Another name for the copy. It needs name."))
                            .with(
                                    "keys",
                                    Schema.texts(
                                            "The only keys of a Secret's or a ConfigMap's data to copy. A Secret that loses a key which its type needs becomes Opaque."))
                            .with(
                                    "remove",
                                    Schema.keys(
                                            "Keys of the source that its copies do not get. A trailing * matches keys by prefix.",
                                            Schema::texts,
                                            "Keys of the %s to leave out."))),
            (field, rule) -> parse(field, rule.get(Spec.LOCK)));

    private static List<Copy> parse(Field list, boolean lock) {
        Map<Copy, FieldPath> copies = new LinkedHashMap<>();
        for (Field item : list.items()) {
            Optional<Kind> kind = item.json().isObject() ? ResourceParser.kind(item) : Optional.empty();
            kind.map(known -> parse(item, known, lock)).ifPresent(copy -> {
                copies.forEach((other, path) -> {
                    if (other.givesSameAs(copy)) {
                        item.error("gives the same object as " + path + "; keep one of them");
                    }
                });
                copies.put(copy, item.path());
                if (lock && !copy.locked) {
                    item.warn(copy + " stays unlocked, since controllers must write that kind");
                }
            });
            if (copies.size() > MAX_ENTRIES) {
                list.error("is over the limit of " + MAX_ENTRIES + " entries; split the rule");
                break;
            }
        }
        return List.copyOf(copies.keySet());
    }

    boolean fromAncestors() {
        return from.isEmpty();
    }

    /** With an empty name, it stands for every object of the kind. */
    DesiredObject.Id id() {
        return new DesiredObject.Id(kind, as.isEmpty() ? name : as);
    }

    /** Whether the rule itself names the source, as opposed to whoever writes in some namespace. */
    boolean isOneObject() {
        return !fromAncestors() && !name.isEmpty();
    }

    @Override
    public String sourceOf(String copy) {
        return copy.equals(as) ? name : copy;
    }

    /** Whether both entries give the same objects, whatever they remove from them. */
    boolean givesSameAs(Copy other) {
        if (isOneObject() && other.isOneObject()) {
            return id().equals(other.id());
        }
        return kind.equals(other.kind)
                && name.equals(other.name)
                && from.equals(other.from)
                && selector.equals(other.selector)
                && as.equals(other.as);
    }

    boolean selects(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return (name.isEmpty() || name.equals(Json.name(object)))
                && (fromAncestors() || from.equals(Json.namespace(object)))
                && selector.matches(
                        label -> metadata.path("labels").path(label.name()).textValue());
    }

    @Override
    public Selection selection() {
        return Selection.all(kind).in(from).named(name).labelled(selector.toString());
    }

    @Override
    public @Nullable Original parse(JsonNode object) {
        return Original.of(this, object);
    }

    @Override
    public String namespaceOf(Original original) {
        return original.namespace();
    }

    @Override
    public Original bounded(Original original) {
        return !isOneObject() && original.weight() > MAX_CACHED ? original.abridged() : original;
    }

    @Override
    public String toString() {
        return (name.isEmpty() ? "each " + kind.name() : kind.name() + " " + name) + " from "
                + (fromAncestors() ? "the ancestors" : from);
    }

    private static Copy parse(Field item, Kind kind, boolean lock) {
        boolean fromAncestors = item.get("fromAncestors").flag(false);
        Field selector = item.get("selector");
        Field from = item.get("from");
        if (fromAncestors == from.isPresent()) {
            item.error(
                    fromAncestors
                            ? "has both from and fromAncestors; keep one"
                            : "needs from: NAMESPACE, or fromAncestors: true");
        } else if (!fromAncestors && !selector.isPresent()) {
            item.get("name").required("from copies one named object, or those that a selector matches");
        }
        if (item.get("as").isPresent()) {
            item.get("name").required("as renames one named object");
        }
        String name = literal(
                item.get("name"),
                text -> Syntax.isObjectName(text) && !text.matches(".*[,=\\\\].*"),
                "an object's name");
        LabelSelector byDefault = name.isEmpty() ? LabelSelector.of(SHARE, "true") : LabelSelector.ALL;
        return new Copy(
                kind,
                name,
                literal(from, Syntax::isNamespaceName, "a namespace name"),
                selector.isPresent() ? new LabelSelector(MatchParser.requirements(selector)) : byDefault,
                literal(
                        item.get("as"),
                        kind.group().equals(Kind.RBAC) ? Syntax::isObjectName : Syntax::isSubdomain,
                        "an object's name"),
                keys(item.get("keys"), kind),
                removed(item.get("remove")),
                lock && ObjectTemplate.isLockable(kind));
    }

    private static List<String> keys(Field list, Kind kind) {
        if (list.isPresent() && !List.of("Secret", "ConfigMap").contains(kind.toString())) {
            list.error("goes with Secrets and ConfigMaps only");
        }
        list.notEmpty("all or none; list a key, or drop the field for all");
        return list.items().stream()
                .map(item -> literal(item, text -> text.matches("[-.\\w]{1,253}"), "a key of data"))
                .toList();
    }

    private static List<Key> removed(Field remove) {
        List<Key> keys = new ArrayList<>();
        for (Key.Section section : Key.Section.ALL) {
            for (Field item : remove.get(section.field()).items()) {
                item.text().ifPresent(name -> {
                    if (!name.endsWith("*") || !Syntax.isKey(new Key(section, name.replaceFirst("\\*$", "x")))) {
                        KeySyntax.checkKey(new Key(section, name), item);
                    }
                    keys.add(new Key(section, name));
                });
            }
        }
        return List.copyOf(keys);
    }

    private static String literal(Field field, Predicate<String> valid, String what) {
        field.text().ifPresent(text -> {
            if (text.contains("${")) {
                field.error("cannot hold a placeholder, since tenants choose what those hold");
            } else if (!valid.test(text)) {
                field.refuse("is not " + what);
            }
        });
        return field.json().isTextual() ? field.json().asText() : "";
    }
}
