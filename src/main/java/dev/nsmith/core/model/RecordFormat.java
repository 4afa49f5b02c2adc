package dev.nsmith.core.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Version 1 of the annotation {@code nsmith.dev/managed}, as docs/reference/formats.md describes it. */
final class RecordFormat {
    private static final int VERSION = 1;
    private static final String ANCESTOR_VALUE = "true";

    private static final Comparator<OwnedKind> BY_KIND =
            Comparator.comparing(OwnedKind::kind).thenComparing(OwnedKind::name);

    private RecordFormat() {}

    /** Sorted throughout, so that equal records give equal text and cause no write. */
    static String write(Managed managed) {
        ObjectNode root = Json.object().put("version", VERSION).put("namespace", managed.namespace());
        if (!managed.creatorUsers().isEmpty()) {
            root.put("creator", managed.creator());
        }
        if (managed.restored()) {
            root.put("restored", true);
        }
        Map<Owner, ObjectNode> entries = new HashMap<>();
        for (Owner owner : managed.owners()) {
            if (owner.isRule()) {
                ObjectNode entry = root.withArrayProperty("rules").addObject();
                entries.put(owner, entry.put("rule", owner.name()).put("installation", owner.installation()));
                if (managed.priorityOf(owner) != 0) {
                    entry.put("priority", managed.priorityOf(owner));
                }
                if (managed.creatorUsers().contains(owner)) {
                    entry.put("usesCreator", true);
                }
                if (managed.holders().contains(owner)) {
                    entry.put("holdsPods", true);
                }
            }
        }
        new TreeMap<>(managed.claims()).forEach((key, claim) -> {
            ObjectNode entry = entries.get(claim.owner());
            if (entry == null) {
                root.withArrayProperty("ancestors").add(key.name());
                return;
            }
            entry.withObjectProperty(key.section().field()).put(key.name(), claim.value());
            if (claim.isDefault()) {
                entry.withObjectProperty("defaults")
                        .withArrayProperty(key.section().field())
                        .add(key.name());
            }
            if (claim.replaced() != null) {
                entry.withObjectProperty("replaced")
                        .withObjectProperty(key.section().field())
                        .put(key.name(), claim.replaced());
            }
        });
        List<OwnedKind> kinds = new ArrayList<>(managed.kinds());
        kinds.sort(BY_KIND);
        for (OwnedKind owned : kinds) {
            ObjectNode entry = requireNonNull(entries.get(owned.owner()));
            String kind = owned.kind().apiVersion() + "/" + owned.kind().name();
            boolean first = !Json.stringList(entry.path("kinds")).contains(kind);
            if (first) {
                entry.withArrayProperty("kinds").add(kind);
            }
            // An empty name sorts first, and stands for all.
            if (!owned.name().isEmpty() && (first || entry.has("secrets"))) {
                entry.withArrayProperty("secrets").add(owned.name());
            }
        }
        return root.toString();
    }

    static StoredRecord read(@Nullable String text, String namespace) {
        StoredRecord.State state = StoredRecord.State.READABLE;
        Managed managed = Managed.empty(namespace);
        if (text != null) {
            try {
                JsonNode root = Json.parse(text);
                JsonNode version = root.path("version");
                require(version.isInt() && version.intValue() >= VERSION);
                if (version.intValue() > VERSION) {
                    state = StoredRecord.State.NEWER;
                } else if (List.of("", namespace).contains(text(root.path("namespace")))) {
                    managed = parse(root);
                } else {
                    state = StoredRecord.State.MISPLACED;
                }
            } catch (IllegalArgumentException e) {
                state = StoredRecord.State.GARBLED;
            }
        }
        return new StoredRecord(state, text, managed);
    }

    private static Managed parse(JsonNode root) {
        Map<Key, Claim> claims = new HashMap<>();
        Set<Owner> creatorUsers = new HashSet<>();
        Set<Owner> holders = new HashSet<>();
        Set<OwnedKind> kinds = new HashSet<>();
        Map<Owner, Integer> priorities = new HashMap<>();
        String creator = root.has("creator") ? text(root.path("creator")) : null;
        for (JsonNode entry : elements(root.path("rules"))) {
            Owner owner = new Owner(text(entry.path("rule")), text(entry.path("installation")));
            require(owner.isRule());
            if (entry.has("priority")) {
                priorities.put(owner, entry.path("priority").asInt());
            }
            if (creator != null && entry.path("usesCreator").asBoolean()) {
                creatorUsers.add(owner);
            }
            if (entry.path("holdsPods").asBoolean()) {
                holders.add(owner);
            }
            for (Key.Section section : Key.Section.ALL) {
                readClaims(entry, section, owner, claims);
            }
            List<String> secrets =
                    elements(entry.path("secrets")).isEmpty() ? List.of("") : Json.stringList(entry.path("secrets"));
            for (JsonNode text : elements(entry.path("kinds"))) {
                Kind kind = kind(text(text));
                (kind.equals(Kind.SECRET) ? secrets : List.of(""))
                        .forEach(name -> kinds.add(new OwnedKind(owner, kind, name)));
            }
        }
        for (JsonNode ancestor : elements(root.path("ancestors"))) {
            require(Syntax.isNamespaceName(text(ancestor)));
            claims.put(Key.label(ancestor.asText()), Claim.on(ANCESTOR_VALUE, Owner.TREE, null));
        }

        return new Managed(
                root.path("namespace").asText(),
                claims,
                creator,
                creatorUsers,
                kinds,
                priorities,
                root.path("restored").asBoolean(),
                holders);
    }

    private static void readClaims(JsonNode entry, Key.Section section, Owner owner, Map<Key, Claim> claims) {
        JsonNode set = entry.path(section.field());
        require(set.isMissingNode() || set.isObject());
        Set<String> defaults = entry.has("defaults")
                ? new HashSet<>(Json.stringList(entry.path("defaults").path(section.field())))
                : Set.of();
        for (Map.Entry<String, JsonNode> field : set.properties()) {
            Key key = new Key(section, field.getKey());
            JsonNode replaced = entry.path("replaced").path(section.field()).path(key.name());
            // Taking back must never unset a parent that no rule gave, or restore a value that the API server would
            // refuse.
            require((!Keys.isReserved(key)
                            || key.equals(Keys.PROTECTED)
                            || (key.equals(Keys.PARENT) && defaults.contains(key.name()) && replaced.isMissingNode()))
                    && (!key.isLabel() || Syntax.isLabelValue(replaced.asText())));
            claims.put(
                    key,
                    new Claim(
                            owner,
                            text(field.getValue()),
                            replaced.isMissingNode() ? null : text(replaced),
                            defaults.contains(key.name())));
        }
    }

    private static Kind kind(String text) {
        int slash = text.lastIndexOf('/');
        require(slash > 0);
        return Kind.of(text.substring(0, slash), text.substring(slash + 1));
    }

    private static JsonNode elements(JsonNode array) {
        require(array.isMissingNode() || array.isArray());
        return array;
    }

    private static String text(JsonNode node) {
        require(node.isTextual());
        return node.asText();
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("garbled record");
        }
    }
}
