package dev.nsmith.cli.batch;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.ObjectChange.FieldChange;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.objects.Mark;
import dev.nsmith.core.objects.ObjectAction;
import dev.nsmith.core.plan.Change;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What {@code plan} warns of where it would write over someone else's keys or fields. */
final class Overwrites {
    /** These wrote once, by hand, and will not write again. */
    private static final Set<String> ONE_OFF = Set.of(
            Settings.NAME,
            "kubectl-create",
            "kubectl-label",
            "kubectl-annotate",
            "kubectl-edit",
            "kubectl-patch",
            "kubectl-replace");

    /** Far more than any tool manages. A tenant can give a namespace any number. */
    private static final int MAX_KEYS = 5000;

    private record Owned(String manager, Key key) {}

    /** Who else writes each namespace's keys. It is noted while the namespaces are listed, since the caches leave it out. */
    private final Map<String, List<Owned>> byNamespace = new ConcurrentHashMap<>();

    void note(JsonNode namespace) {
        List<Owned> owned = new ArrayList<>();
        for (JsonNode entry : namespace.path("metadata").path("managedFields")) {
            String manager = entry.path("manager").asText();
            for (Key.Section section : writesAgain(manager) ? Key.Section.ALL : List.<Key.Section>of()) {
                entry.at("/fieldsV1/f:metadata/f:" + section.field()).forEachEntry((field, unused) -> {
                    if (field.startsWith("f:") && owned.size() < MAX_KEYS) {
                        owned.add(new Owned(manager, new Key(section, field.substring(2))));
                    }
                });
            }
        }
        byNamespace.put(Json.name(namespace), owned);
    }

    /** For the changed keys that another manager owns. */
    List<Problem> fightsOver(String namespace, List<Change> changes) {
        List<Problem> problems = new ArrayList<>();
        List<Change> ofKeys = Change.ofKeys(changes);
        for (Owned owned : byNamespace.getOrDefault(namespace, List.of())) {
            for (Change change : ofKeys) {
                if (change.key().equals(owned.key)) {
                    problems.add(fight(change.reason().owner(), owned.manager, owned.key.toString()));
                }
            }
        }
        return problems;
    }

    /** For the first write to a field of someone else's object: who else writes its fields, and which of them will not return. */
    static List<Problem> adoption(ObjectAction.Write write) {
        Mark mark = Mark.on(write.body());
        Mark old = Mark.on(write.live());
        if (mark == null || !mark.adopted() || write.takesBack()) {
            return List.of();
        }
        List<FieldChange> replaced = write.change().fields().stream()
                .filter(field -> !field.from().isMissingNode())
                .filter(field -> old == null || !old.fields().pointers().contains(field.path()))
                .toList();
        List<Problem> problems = new ArrayList<>();
        if (old != null && !old.replaced().isEmpty() && !mark.replaced().isObject()) {
            String message = "this forgets the old values of " + write.id() + ", which will then never return";
            problems.add(write.owner().problem(Reason.NOT_RECORDED, message));
        }
        for (JsonNode entry : write.live().at("/metadata/managedFields")) {
            String manager = entry.path("manager").asText();
            String owned = names(
                    replaced,
                    field -> !entry.at("/fieldsV1" + field.path().replace("/", "/f:"))
                            .isMissingNode());
            if (writesAgain(manager) && !owned.isEmpty()) {
                problems.add(fight(write.owner(), manager, owned + " of " + write.id()));
            }
        }
        String lost = names(replaced, field -> !mark.replaced().has(field.path()) && !Fields.isSet(field.path()));
        if (!lost.isEmpty()) {
            String message = "adopting " + write.id() + " replaces " + lost
                    + " for good: that is not recorded, and will not return; back it up first";
            problems.add(write.owner().problem(Reason.NOT_RECORDED, message));
        }
        return problems;
    }

    private static String names(List<FieldChange> fields, Predicate<FieldChange> wanted) {
        return fields.stream().filter(wanted).map(FieldChange::name).collect(Collectors.joining(", "));
    }

    private static boolean writesAgain(String manager) {
        return !ONE_OFF.contains(manager);
    }

    private static Problem fight(Owner owner, String manager, String what) {
        return owner.problem(
                Reason.OTHER_MANAGER,
                "field manager " + Text.quote(manager) + " owns " + what
                        + ", and the two would fight; change it there, or make that tool ignore it");
    }
}
