package dev.nsmith.core.plan;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.core.rules.Template;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that rules made from a key which a rule then removes. A removed key never returns, so such a value is
 * all that is left of it. It must become the users' own, or the next pass would take it back.
 */
final class Renames {
    private Renames() {}

    static Map<Key, Write> in(List<Pass> passes, Facts facts) {
        Pass last = passes.get(passes.size() - 1);
        Map<Key, Write> renamed = new HashMap<>();
        for (Pass pass : passes.subList(0, passes.size() - 1)) {
            Set<Key> gone = removedBy(pass);
            // What the last pass still removes is a rule's work, which that rule does again each time.
            gone.removeAll(removedBy(last));
            for (Rule rule : gone.isEmpty() ? List.<Rule>of() : facts.rules().rules()) {
                Owner owner = facts.owner(rule);
                boolean endsItsOwnMatch = !last.trace().matched().contains(rule)
                        && gone.stream()
                                .anyMatch(key -> pass.reasonFor(key).owner().equals(owner));
                Map<Key, Template> templates = new HashMap<>(rule.get(Spec.DEFAULTS));
                Key.Section.ALL.forEach(section -> templates.putAll(rule.enforced(section)));
                templates.forEach((key, template) -> {
                    Write write = claimed(key, owner, pass);
                    if (write != null
                            && !last.stillMakes(key, write)
                            && (endsItsOwnMatch || readBy(template, rule, pass).anyMatch(gone::contains))) {
                        renamed.putIfAbsent(key, write);
                    }
                });
            }
        }
        return renamed;
    }

    /** The keys that had a value, the users' or a rule's. */
    private static Set<Key> removedBy(Pass pass) {
        Set<Key> keys = new HashSet<>();
        pass.trace().writes().forEach((key, writes) -> {
            if (pass.reasonFor(key).cause() == Write.Cause.REMOVED
                    && (pass.trace().own().containsKey(key)
                            || writes.stream().anyMatch(write -> write.value() != null))) {
                keys.add(key);
            }
        });
        return keys;
    }

    /** The recorded value that the owner had a part in. It is the stored one if the source went before the owner's turn. */
    private static @Nullable Write claimed(Key key, Owner owner, Pass pass) {
        List<Write> writes = pass.trace().writes().getOrDefault(key, List.of());
        if (writes.stream().anyMatch(write -> write.owner().equals(owner))) {
            return pass.managed().claims().containsKey(key) ? pass.reasonFor(key) : null;
        }
        Claim stored = pass.input().record().managed().claims().get(key);
        return stored != null && stored.owner().equals(owner)
                ? new Write(
                        Write.Cause.ENFORCED, owner, pass.input().namespace().get(key), true)
                : null;
    }

    private static Stream<Key> readBy(Template template, Rule rule, Pass pass) {
        return template.placeholders().stream().flatMap(placeholder -> switch (placeholder.type()) {
            case LABELS, ANNOTATIONS -> Stream.of(placeholder.key());
            case ROW -> readByLookup(rule, pass);
            case EXPRESSION ->
                pass.trace().evaluations().stream()
                        .filter(run -> run.rule().equals(rule.name())
                                && run.expression().equals(placeholder.expression()))
                        .flatMap(run -> Stream.concat(
                                run.keys().keySet().stream(),
                                run.expression().variables().contains("row")
                                        ? readByLookup(rule, pass)
                                        : Stream.empty()));
            default -> Stream.empty();
        });
    }

    private static Stream<Key> readByLookup(Rule rule, Pass pass) {
        return rule.find(Spec.LOOKUP).stream().flatMap(lookup -> readBy(lookup.key(), rule, pass));
    }
}
