package dev.nsmith.core.rules;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the rules should do to one create or update of a namespace.
 *
 * @param old null for a create
 * @param existing the Namespaces among the objects that are given
 * @param objectsGiven all of those
 * @param keys empty for one that must be absent
 * @param objects each is a subset of one that the namespace must get
 */
public record RuleTest(
        String name,
        Namespace namespace,
        @Nullable Namespace old,
        String creator,
        List<String> groups,
        List<Namespace> existing,
        List<JsonNode> objectsGiven,
        boolean refused,
        @Nullable TextPattern message,
        Map<Key, Optional<String>> keys,
        List<JsonNode> objects,
        List<JsonNode> noObjects) {
    public static final String KIND = "RuleTest";

    /** Gives each fault to the consumer. The result is of no use if there was one. */
    public static RuleTest parse(JsonNode manifest, Consumer<Finding> onError) {
        Field root = Field.root(manifest).allowing(List.of("apiVersion", "kind", "metadata", "given", "expect"));
        RuleParser.expect(
                root.get("apiVersion").required("set it to " + RuleParser.API_VERSION), RuleParser.API_VERSION);
        String name =
                ObjectMeta.name(root).required("give the test a name").text().orElse("");
        Field given = root.get("given")
                .required("it says which namespace is created")
                .allowing(List.of("namespace", "old", "creator", "groups", "objects"));
        Field expect = root.get("expect")
                .required("it says what must come of that")
                .allowing(List.of("refused", "message", "labels", "annotations", "objects", "noObjects"));
        List<Field> objects = manifests(given.get("objects"));
        Map<Key, Optional<String>> keys = new TreeMap<>();
        KeySyntax.eachKey(expect, (key, field) -> keys.put(key, field.text()));
        Namespace namespace = namespace(given.get("namespace").allowing(List.of("name", "labels", "annotations")));
        RuleTest test = new RuleTest(
                name,
                namespace,
                given.get("old").isPresent()
                        ? namespace
                                .withKeys(keysOf(given.get("old").allowing(KeysParser.SECTIONS)))
                                .withNameLabel()
                        : null,
                given.get("creator").text().orElse("you"),
                given.get("groups").texts(),
                existing(objects),
                checked(objects),
                expect.get("refused").flag(expect.get("message").isPresent()),
                PatternParser.one(expect.get("message"), false).orElse(null),
                keys,
                manifests(expect.get("objects")).stream().map(Field::json).toList(),
                manifests(expect.get("noObjects")).stream().map(Field::json).toList());
        if (!test.refused && test.message != null) {
            expect.get("message").error("is a pattern for the refusal, so it cannot go with refused: false");
        }
        if (test.refused && !(keys.isEmpty() && test.objects.isEmpty() && test.noObjects.isEmpty())) {
            expect.get("refused").error("a namespace that is refused gets no keys or objects; drop those");
        }
        if (test.existing.stream().anyMatch(other -> other.name().equals(test.namespace.name()))) {
            given.get("objects").error("holds the namespace that is to be created; drop it there");
        }
        root.errors().forEach(onError);
        return test;
    }

    private static List<Namespace> existing(List<Field> all) {
        all.stream()
                .map(object -> object.get("kind"))
                .filter(kind -> kind.json().asText().matches("(?!Namespace$)(?i)namespaces?"))
                .forEach(kind -> kind.error("did you mean Namespace?"));
        return all.stream()
                .filter(object -> object.json().path("kind").asText().equals("Namespace"))
                .map(object -> namespace(object.get("metadata")))
                .toList();
    }

    private static List<JsonNode> checked(List<Field> all) {
        List<Field> others = all.stream()
                .filter(object -> object.json().path("kind").isTextual()
                        && !object.json().path("kind").asText().matches("(?i)namespaces?"))
                .toList();
        for (Field object : others) {
            if (ResourceParser.kind(object).isPresent()) {
                object.get("metadata").get("name").required("name the object");
                object.get("metadata").get("namespace").required("say where it is");
            }
        }
        return all.stream().map(Field::json).toList();
    }

    private static List<Field> manifests(Field list) {
        List<Field> items = list.items();
        items.stream()
                .filter(item -> !item.json().path("kind").isTextual())
                .forEach(item -> item.error("must be a manifest, with a kind"));
        return items;
    }

    private static Namespace namespace(Field metadata) {
        String name = metadata.get("name")
                .required("name the namespace")
                .text(Syntax::isNamespaceName, "is not a namespace name; use up to 63 of a-z, 0-9 and -");
        return Namespace.named(name, keysOf(metadata)).withNameLabel();
    }

    private static Map<Key, String> keysOf(Field metadata) {
        Map<Key, String> keys = new HashMap<>();
        KeySyntax.eachKey(metadata, (key, entry) -> {
            entry.required("write \"\" for an empty value").text().ifPresent(value -> {
                KeySyntax.checkValue(key, Template.literal(value), entry);
                Syntax.podSecurityFault(key, value).ifPresent(entry::error);
                keys.put(key, value);
            });
        });
        return keys;
    }
}
