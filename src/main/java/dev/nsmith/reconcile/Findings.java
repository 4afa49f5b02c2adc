package dev.nsmith.reconcile;

import dev.nsmith.controller.EventRecorder;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Problem;
import dev.nsmith.model.Reason;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the latest look at each namespace found: the rules that match, and the problems. */
final class Findings {
    record Entry(
            EventRecorder.InvolvedObject subject,
            List<String> rules,
            List<Problem> withKeys,
            List<Problem> withObjects) {
        List<Problem> problems() {
            return Stream.concat(withKeys.stream(), withObjects.stream()).toList();
        }
    }

    private final EventRecorder events;
    private final Runnable onChange;
    private final Map<String, Entry> entries = new HashMap<>();
    private final Set<String> withObjectProblems = new HashSet<>();

    Findings(EventRecorder events, Runnable onChange) {
        this.events = events;
        this.onChange = onChange;
    }

    synchronized void planned(Namespace namespace, List<String> rules, List<Problem> problems) {
        Entry old = entries.get(namespace.name());
        set(
                namespace.name(),
                new Entry(
                        EventRecorder.InvolvedObject.of(namespace),
                        List.copyOf(rules),
                        List.copyOf(problems),
                        old == null ? List.of() : old.withObjects()));
    }

    synchronized void provisioned(String name, List<Problem> problems) {
        Entry old = entries.get(name);
        if (old != null) {
            set(name, new Entry(old.subject(), old.rules(), old.withKeys(), List.copyOf(problems)));
        }
    }

    synchronized void gone(String name) {
        set(name, null);
    }

    synchronized int namespacesWithObjectProblems() {
        return withObjectProblems.size();
    }

    synchronized List<Entry> all() {
        return List.copyOf(entries.values());
    }

    private void set(String name, @Nullable Entry entry) {
        Entry old = entry == null ? entries.remove(name) : entries.put(name, entry);
        if (Objects.equals(old, entry)) {
            return;
        }
        withObjectProblems.remove(name);
        if (old != null && (entry == null || !old.subject().equals(entry.subject()))) {
            events.problems(old.subject(), List.of());
        }
        if (entry != null) {
            events.problems(
                    entry.subject(),
                    entry.problems().stream()
                            .filter(problem -> !problem.reason().equals(Reason.NO_CREATOR))
                            .toList());
            if (!entry.withObjects().isEmpty()) {
                withObjectProblems.add(name);
            }
        }
        onChange.run();
    }
}
