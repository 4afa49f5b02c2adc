package dev.nsmith.core.rules;

import com.fasterxml.jackson.core.JsonPointer;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a rule's {@code resources}. */
public final class ResourceParser {
    private static final Pattern API_VERSION = Pattern.compile("(?:[a-z0-9][-a-z0-9.]*/)?[a-z][-a-z0-9]*");
    private static final Pattern KIND = Pattern.compile("[A-Za-z][-A-Za-z0-9]*");

    private final Field item;
    private final TemplateParser templates;
    private final Map<JsonPointer, Template> values = new LinkedHashMap<>();

    private ResourceParser(Field item, TemplateParser templates) {
        this.item = item;
        this.templates = templates;
    }

    static List<ObjectTemplate> parse(Field list, SpecReader rule) {
        TemplateParser templates = rule.templates();
        boolean lock = rule.get(Spec.LOCK);
        Map<DesiredObject.Id, FieldPath> seen = new HashMap<>();
        List<ObjectTemplate> objects = new ArrayList<>();
        for (Field item : list.items()) {
            if (item.json().isObject()) {
                ObjectTemplate object = new ResourceParser(item, templates).object(seen);
                objects.add(object);
                if (lock && !object.isLockable()) {
                    item.warn(object.describe() + " stays unlocked, since "
                            + (object.createOnly() ? "it is create-only" : "controllers must write that kind"));
                }
            } else {
                item.error("must be a manifest, with apiVersion, kind and metadata.name");
            }
        }
        return List.copyOf(objects);
    }

    private ObjectTemplate object(Map<DesiredObject.Id, FieldPath> seen) {
        Optional<Kind> kind = kind(item);
        Field name = ObjectMeta.name(item).required("give the object a name");
        template(name, false).ifPresent(template -> {
            if (!Syntax.isObjectName(KeySyntax.sample(template))) {
                name.refuse("cannot name an object; give it a name without / and %");
            }
            kind.ifPresent(known -> checkIdentity(known, name, seen));
        });
        checkOwnership(item.get("metadata"));
        KeySyntax.eachKey(item.get("metadata"), this::key);
        for (Field field : item.entries()) {
            if (!List.of("apiVersion", "kind", "metadata", "status").contains(field.name())) {
                int known = field.errors().size();
                body(field);
                if (kind.filter(Kind.SECRET::equals).isPresent()) {
                    // The usual messages quote the value.
                    field.errors()
                            .subList(known, field.errors().size())
                            .replaceAll(error -> new Finding(
                                    error.path(),
                                    "has a faulty placeholder or expression; a literal ${ is written $${"));
                }
            }
        }
        return new ObjectTemplate(ObjectMeta.authored(item.json()), Collections.unmodifiableMap(values));
    }

    public static Optional<Kind> kind(Field item) {
        Optional<String> apiVersion = word(item.get("apiVersion"), API_VERSION, "v1 or networking.k8s.io/v1");
        Optional<String> name = word(item.get("kind"), KIND, "ResourceQuota");
        Optional<Kind> kind = apiVersion.flatMap(version -> name.map(word -> Kind.of(version, word)));
        if (kind.filter(ClusterScoped::includes).isPresent()) {
            item.get("kind").error(kind.get() + " is cluster-scoped; a rule makes objects inside a namespace only");
        }
        return kind;
    }

    private static Optional<String> word(Field field, Pattern syntax, String example) {
        String fault = field.json().asText().contains("${") ? "cannot hold a placeholder" : "is not valid";
        String text = field.required("write it like " + example)
                .text(syntax.asMatchPredicate(), fault + "; write it like " + example);
        return Optional.of(text).filter(syntax.asMatchPredicate());
    }

    private void checkIdentity(Kind kind, Field name, Map<DesiredObject.Id, FieldPath> seen) {
        DesiredObject.Id identity = new DesiredObject.Id(kind, name.json().asText());
        if (identity.equals(new DesiredObject.Id(Kind.SERVICE_ACCOUNT, "default"))) {
            name.error("Kubernetes makes the ServiceAccount default itself; choose another name");
        }
        FieldPath earlier = seen.putIfAbsent(identity, item.path());
        if (earlier != null) {
            name.error(identity.kind() + " " + Text.quote(identity.name()) + " is defined in " + earlier
                    + " already; keep one of them");
        }
    }

    private static void checkOwnership(Field metadata) {
        Field namespace = metadata.get("namespace");
        if (!List.of("", "${name}").contains(namespace.text().orElse(""))) {
            namespace.error("an object goes into the namespace that the rule matches, and no other; drop this field");
        }
        for (String name : List.of("finalizers", "ownerReferences")) {
            if (!metadata.get(name).items().isEmpty()) {
                metadata.get(name).error("nsmith must stay free to create and prune the object; drop this field");
            }
        }
    }

    private void key(Key key, Field entry) {
        if (!key.equals(Key.annotation(ObjectMeta.LAST_APPLIED))) {
            checkMark(key, entry);
            template(entry.required("write \"\" for an empty value"), false)
                    .ifPresent(value -> KeySyntax.checkValue(key, value, entry));
        }
    }

    private static void checkMark(Key key, Field entry) {
        if (!key.isLabel()
                && List.of(ObjectTemplate.CREATE_ONLY, DesiredObject.PRUNE).contains(key.name())) {
            if (!List.of("true", "false").contains(entry.json().asText())) {
                entry.error("must be \"true\" or \"false\"");
            }
        } else if (key.name().startsWith("nsmith.dev/") || key.name().contains(".nsmith.dev/")) {
            entry.error("nsmith sets its own marks; a rule may only use the annotations " + ObjectTemplate.CREATE_ONLY
                    + " and " + DesiredObject.PRUNE);
        }
    }

    private void body(Field field) {
        if (field.name().contains("${")) {
            field.error(KeySyntax.PLACEHOLDER_IN_KEY);
        }
        if (field.json().isContainerNode()) {
            (field.json().isArray() ? field.items() : field.entries()).forEach(this::body);
        } else if (field.json().asText().contains("${")) {
            template(field, true);
        }
    }

    /** Parses a text, and notes its place if it has a placeholder or an escape. */
    private Optional<Template> template(Field field, boolean typed) {
        Optional<Template> template = templates.parse(field, typed);
        if (template.isPresent() && field.json().asText().contains("${")) {
            values.put(pointerTo(field.path()), template.get());
        }
        return template;
    }

    private JsonPointer pointerTo(FieldPath path) {
        if (path.equals(item.path())) {
            return JsonPointer.empty();
        }
        JsonPointer holder = pointerTo(path.up());
        return path.index() >= 0 ? holder.appendIndex(path.index()) : holder.appendProperty(path.name());
    }
}
