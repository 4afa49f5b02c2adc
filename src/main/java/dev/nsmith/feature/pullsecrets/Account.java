package dev.nsmith.feature.pullsecrets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.plan.Plan;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of one ServiceAccount.
 *
 * @param added those of its entries that a rule added
 */
record Account(String namespace, String name, String resourceVersion, List<String> entries, Map<String, Owner> added) {
    static final String KEY = "nsmith.dev/pull-secrets";
    static final String FIELD = "imagePullSecrets";
    private static final int VERSION = 1;
    static final int MAX_ENTRIES = 100;

    /** Null for one with a later release's annotation, which is left alone. */
    static @Nullable Account from(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        String namespace = Json.namespace(object);
        String name = Json.name(object);
        JsonNode note = Json.parse(metadata.path("annotations").path(KEY).asText(""));
        List<String> entries = object.path(FIELD)
                .valueStream()
                .map(entry -> entry.path("name").asText(""))
                .toList();
        if (note.path("version").asInt() > VERSION) {
            return null;
        }
        if (entries.size() > MAX_ENTRIES || entries.stream().anyMatch(entry -> entry.length() > 253)) {
            // Enough is kept to know that it has no room.
            return new Account(namespace, name, "", Collections.nCopies(MAX_ENTRIES + 1, ""), Map.of());
        }
        Map<String, Owner> added = new TreeMap<>();
        for (String entry : entries) {
            JsonNode by = note.path("added").path(entry);
            Owner owner =
                    new Owner(by.path("rule").asText(), by.path("installation").asText());
            if (owner.isRule()
                    && Syntax.isSubdomain(owner.name())
                    && owner.installation().length() <= 253) {
                added.put(entry, owner);
            }
        }
        return new Account(namespace, name, Json.resourceVersion(object), entries, added);
    }

    /** With each entry that the namespace's rules want, if all have room. One that someone else put there stays theirs. */
    Account supplied(Plan plan) {
        Map<String, Rule> wanted = wanted(plan);
        if (lacksRoomFor(wanted.keySet())) {
            return this;
        }
        List<String> all = new ArrayList<>(entries);
        Map<String, Owner> ours = new TreeMap<>(added);
        wanted.forEach((entry, rule) -> {
            boolean missing = !entries.contains(entry);
            if (missing) {
                all.add(entry);
            }
            if (missing || added.containsKey(entry)) {
                ours.compute(entry, (unused, old) -> rule.prune() ? plan.facts().owner(rule) : null);
            }
        });
        return new Account(namespace, name, resourceVersion, all, ours);
    }

    boolean lacksRoomFor(Set<String> wanted) {
        long missing = wanted.stream().filter(entry -> !entries.contains(entry)).count();
        return entries.size() + missing > MAX_ENTRIES;
    }

    JsonNode list() {
        return Json.tree(entries.stream().map(entry -> Map.of("name", entry)).toList());
    }

    /** The annotation; null if nothing is ours. */
    @Nullable
    String note() {
        ObjectNode note = Json.object().put("version", VERSION);
        added.forEach((entry, owner) -> note.withObjectProperty("added")
                .putObject(entry)
                .put("rule", owner.name())
                .put("installation", owner.installation()));
        return added.isEmpty() ? null : note.toString();
    }

    Map<String, Rule> wanted(Plan plan) {
        Map<String, Rule> wanted = new LinkedHashMap<>();
        boolean keptEmpty = plan.objects().stream()
                .anyMatch(object -> object.id().equals(id())
                        && object.manifest().path(FIELD).isArray()
                        && object.manifest().path(FIELD).isEmpty());
        for (Rule rule : plan.trace().matched()) {
            rule.find(WantedSecrets.FIELD)
                    .filter(secrets -> !keptEmpty && secrets.isFor(name))
                    .ifPresent(secrets -> secrets.names().forEach(entry -> wanted.put(entry, rule)));
        }
        return wanted;
    }

    Account without(Collection<String> gone) {
        Map<String, Owner> ours = new TreeMap<>(added);
        ours.keySet().removeAll(gone);
        List<String> rest =
                entries.stream().filter(entry -> !gone.contains(entry)).toList();
        return new Account(namespace, name, resourceVersion, rest, ours);
    }

    DesiredObject.Id id() {
        return new DesiredObject.Id(Kind.SERVICE_ACCOUNT, name);
    }
}
