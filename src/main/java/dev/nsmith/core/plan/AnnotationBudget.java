package dev.nsmith.core.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nsmith.core.model.Claim;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Managed;
import dev.nsmith.core.model.Problem;
import dev.nsmith.core.model.Reason;
import dev.nsmith.core.model.StoredRecord;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Syntax;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps a pass within the API server's limit on annotations, past which the whole request would fail. */
final class AnnotationBudget {
    static final Problem UNRECORDED = Problem.of(
            Reason.TOO_LARGE,
            "the annotations leave no room for the record, so what is set now will not be taken back");

    private static final int MAX_REPORTED = 20;

    private AnnotationBudget() {}

    /** Leaves out the costliest annotations until the rest fits. Labels are set even if they cannot be recorded. */
    static Pass fit(PlanInput input, Function<PlanInput, Pass> run) {
        Pass pass = run.apply(input);
        if (Syntax.fitsAnnotations(pass.after().keys())) {
            return pass;
        }
        List<Problem> skipped = new ArrayList<>();
        Map<Key, Write> contested = new TreeMap<>();
        Set<Key> cramped = new HashSet<>();
        // One at a time, and then ever more at once, since a tenant may bring thousands.
        for (int round = 0; !Syntax.fitsAnnotations(pass.after().keys()); round++) {
            List<Key> keys = costliest(pass, 1L << Math.max(0, round - 8));
            if (keys.isEmpty()) {
                break;
            }
            for (Key key : keys) {
                Write write = pass.reasonFor(key);
                if (input.namespace().get(key) != null
                        && write.cause() != Write.Cause.TAKEN_BACK
                        && !input.record().managed().claims().containsKey(key)) {
                    contested.put(key, write);
                } else if (skipped.size() < MAX_REPORTED) {
                    skipped.add(skipped(key, write));
                }
            }
            cramped.addAll(keys);
            pass = run.apply(pass.input().freezing(keys));
        }
        Map<Key, String> keys = new HashMap<>(pass.after().keys());
        Managed managed = pass.managed();
        if (!Syntax.fitsAnnotations(keys)) {
            skipped.add(UNRECORDED);
            cramped.add(Keys.RECORD);
            // Even if that passes the limit: making room by dropping the record would let anyone erase it.
            StoredRecord believed = input.record();
            keys.compute(
                    Keys.RECORD,
                    (key, tooLarge) -> believed.state() == StoredRecord.State.MISPLACED ? null : believed.text());

            managed = Managed.empty(input.namespace().name());
        }
        contested.forEach((key, write) -> skipped.add(displace(keys, key, write)));
        skipped.addAll(pass.problems());
        boolean unchanged = keys.equals(input.namespace().keys());
        Map<Key, List<Write>> writes = new HashMap<>(pass.trace().writes());
        contested.forEach((key, write) ->
                writes.put(key, List.of(new Write(write.cause(), write.owner(), keys.get(key), false))));
        return new Pass(
                input,
                pass.after().withKeys(keys),
                managed,
                pass.objects(),
                skipped,
                pass.trace().amended(cramped, writes, List.of()),
                pass.draft(),
                unchanged);
    }

    /** Padding must not keep a user's value in place of an enforced one. That goes unrecorded, or else the key goes. */
    private static Problem displace(Map<Key, String> keys, Key key, Write write) {
        keys.compute(key, (unused, own) -> write.value());
        if (!Syntax.fitsAnnotations(keys)) {
            keys.remove(key);
        }
        return write.owner()
                .problem(
                        Reason.NOT_RECORDED,
                        "the users' own value of " + key + (keys.containsKey(key) ? " is replaced" : " is removed")
                                + " for good: the annotations would pass 256 KiB");
    }

    private static Problem skipped(Key key, Write write) {
        return write.owner().problem(Reason.TOO_LARGE, "skipped " + key + ": the annotations would pass 256 KiB");
    }

    /** No more than it takes. */
    private static List<Key> costliest(Pass pass, long count) {
        AtomicLong excess = new AtomicLong(Syntax.annotationBytes(pass.after().keys()) - Syntax.MAX_ANNOTATION_BYTES);
        return pass.changedKeys().stream()
                .filter(key -> !key.isLabel()
                        && !key.equals(Keys.RECORD)
                        && pass.after().get(key) != null)
                .sorted(Comparator.<Key>comparingLong(key -> cost(pass, key))
                        .thenComparing(Comparator.naturalOrder())
                        .reversed())
                .limit(count)
                .takeWhile(key -> excess.getAndAdd(-cost(pass, key) - 2 * bytes(key.name())) > 0)
                .toList();
    }

    /** A replaced value takes room too, in the record. */
    private static long cost(Pass pass, Key key) {
        Claim claim = pass.managed().claims().get(key);
        return bytes(pass.after().get(key)) + (claim == null ? 0 : bytes(claim.replaced()));
    }

    private static long bytes(@Nullable String text) {
        return text == null ? 0 : text.getBytes(UTF_8).length;
    }
}
