package dev.nsmith.core.plan;

import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.core.rules.Rule;
import dev.nsmith.core.rules.Spec;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the values that a rule made from a key which it then removes. A removed key never returns, so such a value is all
 * that is left of it. It must become the users' own, or the next pass would take it back. A removal by another rule is no
 * rename: it may revoke what the key gave.
 */
final class Renames {
    private Renames() {}

    /** The first such values, with all else that the rules had changed for good by then. Empty if all are among the known. */
    static Map<Key, Write> in(List<Pass> passes, Set<Key> known) {
        Pass last = passes.get(passes.size() - 1);
        Map<Key, Write> lasting = new HashMap<>();
        for (Pass pass : passes.subList(0, passes.size() - 1)) {
            for (Key key : pass.changedKeys()) {
                Write write = pass.reasonFor(key);
                if (write.owner().isRule() && !write.recorded() && write.cause() != Write.Cause.TAKEN_BACK) {
                    lasting.put(key, write);
                }
            }
            Map<Key, Write> copies = new HashMap<>();
            pass.trace().matched().forEach(rule -> copies.putAll(copiesBy(rule, pass, last)));
            if (!known.containsAll(copies.keySet())) {
                lasting.putAll(copies);
                return lasting;
            }
        }
        return Map.of();
    }

    /** The rules with requirements that removed a value and then stopped matching. */
    static Stream<Rule> requiringIn(List<Pass> passes) {
        List<Rule> matching = passes.get(passes.size() - 1).trace().matched();
        return passes.stream()
                .flatMap(pass -> pass.trace().requiring().stream()
                        .map(Placeholders::rule)
                        .filter(rule -> !matching.contains(rule))
                        .filter(rule -> rule.get(Spec.REMOVE).stream().anyMatch(key -> tookAValue(key, rule, pass))));
    }

    private static Map<Key, Write> copiesBy(Rule rule, Pass pass, Pass last) {
        // A key that an earlier rule sets is there again in each pass.
        List<Key> gone = rule.get(Spec.REMOVE).stream()
                .filter(key -> tookAValue(key, rule, pass)
                        && (pass.trace().own().containsKey(key) || !tookAValue(key, rule, last)))
                .toList();
        if (gone.isEmpty()) {
            return Map.of();
        }
        Reads reads = new Reads(rule, pass.trace().evaluations());
        boolean endsItsOwnMatch = !last.trace().matched().contains(rule)
                && rule.find(Spec.WHEN).stream().flatMap(reads::of).anyMatch(gone::contains);
        Map<Key, Write> copies = new HashMap<>();
        reads.templates().forEach((key, template) -> {
            if (pass.managed().claims().containsKey(key)
                    && (endsItsOwnMatch || reads.of(template).anyMatch(gone::contains))) {
                pass.trace().writesTo(key).stream()
                        .filter(write -> isBy(rule, write))
                        // A Pod Security label is written again only as the last good one.
                        .filter(write -> !last.trace().writesTo(key).contains(write)
                                || PodSecurity.restricts(key, write.value()))
                        .forEach(write -> copies.put(key, write));
            }
        });
        return copies;
    }

    /** Whether the rule removed a value, the users' or an earlier rule's, and no later rule revoked the key. */
    private static boolean tookAValue(Key key, Rule rule, Pass pass) {
        List<Write> writes = pass.trace().writesTo(key);
        List<Write> removals = writes.stream()
                .filter(write -> write.cause() == Write.Cause.REMOVED)
                .toList();
        if (removals.isEmpty() || !isBy(rule, removals.get(removals.size() - 1))) {
            return false;
        }
        int removal = writes.indexOf(removals.get(removals.size() - 1));
        return (removal == 0
                        ? pass.trace().own().get(key)
                        : writes.get(removal - 1).value())
                != null;
    }

    private static boolean isBy(Rule rule, Write write) {
        return write.owner().isRule() && write.owner().name().equals(rule.name());
    }
}
