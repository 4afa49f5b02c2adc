package dev.nsmith.core.plan;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Owner;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.core.rules.Template;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the values that rules made from a key which a rule then removes. A removed key never returns, so such a value is
 * all that is left of it. It must become the users' own, or the next pass would take it back.
 */
final class Renames {
    private Renames() {}

    /** The first such values, with all else that the rules had changed for good by then. Empty if all are among the known. */
    static Map<Key, Write> in(List<Pass> passes, Facts facts, Set<Key> known) {
        Pass last = passes.get(passes.size() - 1);
        Map<Key, Write> lasting = new HashMap<>();
        for (Pass pass : passes.subList(0, passes.size() - 1)) {
            for (Key key : pass.changedKeys()) {
                Write write = pass.reasonFor(key);
                if (write.owner().isRule() && !write.recorded() && write.cause() != Write.Cause.TAKEN_BACK) {
                    lasting.put(key, write);
                }
            }
            Map<Key, Write> copies = copiesIn(pass, last, facts);
            if (!known.containsAll(copies.keySet())) {
                lasting.putAll(copies);
                return lasting;
            }
        }
        return Map.of();
    }

    private static Map<Key, Write> copiesIn(Pass pass, Pass last, Facts facts) {
        Set<Key> gone = removedBy(pass);
        // One that a rule sets and another removes is there again in each pass.
        removedBy(last).stream()
                .filter(key -> !pass.trace().own().containsKey(key))
                .forEach(gone::remove);
        Map<Key, Write> copies = new HashMap<>();
        for (Rule rule : gone.isEmpty() ? List.<Rule>of() : facts.rules().rules()) {
            Owner owner = facts.owner(rule);
            Reads reads = new Reads(rule, pass.trace().evaluations());
            boolean endsItsOwnMatch = !last.trace().matched().contains(rule)
                    && rule.find(Spec.WHEN).stream()
                            .flatMap(reads::of)
                            .anyMatch(key ->
                                    gone.contains(key) && rule.get(Spec.REMOVE).contains(key));
            Map<Key, Template> templates = new HashMap<>(rule.get(Spec.DEFAULTS));
            Key.Section.ALL.forEach(section -> templates.putAll(rule.enforced(section)));
            templates.forEach((key, template) -> recorded(key, owner, pass)
                    .filter(write -> endsItsOwnMatch || reads.of(template).anyMatch(gone::contains))
                    // A Pod Security label is written again only as the last good one.
                    .filter(write -> !last.writesTo(key).contains(write) || PodSecurity.restricts(key, write.value()))
                    .ifPresent(write -> copies.put(key, write)));
        }
        return copies;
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

    /** What the owner set the key to. That is the stored value if the source went before the owner's turn. */
    private static Optional<Write> recorded(Key key, Owner owner, Pass pass) {
        for (Write write : pass.writesTo(key)) {
            if (write.owner().equals(owner)) {
                return pass.managed().claims().containsKey(key) ? Optional.of(write) : Optional.empty();
            }
        }
        Claim stored = pass.input().record().managed().claims().get(key);
        return stored != null && stored.owner().equals(owner)
                ? Optional.of(new Write(
                        Write.Cause.ENFORCED, owner, pass.input().namespace().get(key), true))
                : Optional.empty();
    }
}
