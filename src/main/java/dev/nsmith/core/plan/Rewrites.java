package dev.nsmith.core.plan;

import static java.util.Objects.requireNonNull;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.PodSecurity;
import dev.nsmith.kube.model.Key;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * The values that rules made from a request's own for the same key, as {@code pay} from {@code team=PAY}. The request's
 * value was never admitted and so is not recorded, and without it a later pass would take the new one back. Instead the
 * request is planned as if it had brought the new value, which gives the requester nothing that they could not ask for.
 *
 * @param endless the keys whose new value the rules would rewrite again, as a prefix does
 */
record Rewrites(Map<Key, Write> writes, Set<Key> endless) {
    static final Rewrites NONE = new Rewrites(Map.of(), Set.of());

    /** The first override of each of these keys, if the last pass no longer makes it. */
    static Map<Key, Write> undoneIn(List<Pass> passes, Set<Key> keys) {
        Map<Key, Write> overrides = new HashMap<>();
        for (Pass pass : passes.subList(0, passes.size() - 1)) {
            for (Key key : pass.changedKeys()) {
                Write write = pass.reasonFor(key);
                if ((write.cause() == Write.Cause.ENFORCED || write.cause() == Write.Cause.INHERITED)
                        && write.recorded()
                        && !Keys.isReserved(key)
                        && keys.contains(key)) {
                    overrides.putIfAbsent(key, write);
                }
            }
        }
        Pass last = passes.get(passes.size() - 1);
        overrides.entrySet().removeIf(each -> stands(each.getValue(), last.reasonFor(each.getKey())));
        return overrides;
    }

    private static boolean stands(Write first, Write last) {
        return last.recorded() && last.cause() != Write.Cause.KEPT && Objects.equals(last.value(), first.value());
    }

    /**
     * The overrides that a key's own value sets off. The others may only follow from those, and are judged later. If no key
     * does it alone, all do it together.
     */
    static Map<Key, Write> causesAmong(Map<Key, Write> undone, Function<Set<Key>, List<Pass>> resend) {
        Map<Key, Write> alone = new HashMap<>();
        undone.forEach((key, write) -> {
            // A tenant chooses how many keys are inherited, so those get no plan each.
            if (undone.size() > 1 && write.cause() == Write.Cause.ENFORCED) {
                alone.putAll(undoneIn(resend.apply(Set.of(key)), Set.of(key)));
            }
        });
        return alone.isEmpty() ? undone : alone;
    }

    Rewrites and(Map<Key, Write> lost) {
        Set<Key> again = new HashSet<>(endless);
        lost.keySet().stream().filter(writes::containsKey).forEach(again::add);
        Map<Key, Write> all = new HashMap<>(writes);
        all.putAll(lost);
        return new Rewrites(all, again);
    }

    /** An endless key is stored as it was sent, so that the leader rewrites it just once. Pod Security cannot wait for that. */
    PlanInput applyTo(PlanInput sent) {
        return writes.isEmpty()
                ? sent
                : sent.bringing(
                                writes.keySet(),
                                key -> endless.contains(key) && !PodSecurity.restricts(key, "")
                                        ? sent.namespace().get(key)
                                        : requireNonNull(writes.get(key)).value())
                        .freezing(endless);
    }
}
