package dev.nsmith.bench;

import static dev.nsmith.bench.Scorecard.median;
import static dev.nsmith.bench.Testbed.FLOOR;
import static dev.nsmith.bench.Testbed.MIMIC;
import static dev.nsmith.bench.Testbed.NONE;
import static dev.nsmith.bench.Testbed.NSMITH;
import static dev.nsmith.bench.Testbed.POLICY;

import dev.nsmith.bench.Scorecard.Target;
import dev.nsmith.harness.Child;
import dev.nsmith.harness.Trees;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Creates through the API server, from the moment that a new process is ready. */
final class Latency {
    private static final int CREATES = 300;

    private final Testbed testbed;
    private final Scorecard card;
    private final Random order = new Random(1);
    private int created;

    Latency(Testbed testbed, Scorecard card) {
        this.testbed = testbed;
        this.card = card;
    }

    void measure(int rounds) throws IOException {
        try (Wire api = testbed.apiServer().connect()) {
            // For the API server and this client, which are not on trial.
            interleave(api, List.of(NONE, POLICY), 500, true);
            for (int round = 0; round < rounds; round++) {
                round(api);
            }
        }
    }

    private void round(Wire api) throws IOException {
        double plain = median(interleave(api, List.of(NONE), 15, false).get(NONE));
        card.add("Stored create with no webhook, ms", plain);
        try (Child unusedFloor = testbed.startFloor();
                Serving unusedServe = Serving.start(testbed.cluster())) {
            double first = create(api, NSMITH, false);
            card.add("Very first create, nsmith, ms", first);
            card.add("Very first create, nsmith, times no webhook", first / plain, Target.atMost(20));
            card.add("Very first create, floor, times no webhook", create(api, FLOOR, false) / plain);

            List<String> arms = Stream.concat(
                            Stream.of(NONE, FLOOR, NSMITH, MIMIC, POLICY), testbed.guests().keySet().stream())
                    .toList();
            Map<String, List<Double>> times = interleave(api, arms, CREATES, true);
            double none = median(times.get(NONE));
            double floor = median(times.get(FLOOR)) - none;
            card.add("Dry-run create with no webhook, p50, ms", none);
            card.add("Added at p50, floor, ms", floor);
            for (String arm : arms.subList(2, arms.size())) {
                card.add(
                        "Added at p50, " + arm + ", times the floor's",
                        (median(times.get(arm)) - none) / floor,
                        arm.equals(NSMITH) ? Target.atMost(1.8) : Target.NONE);
            }
            stored(api);
            for (String arm : List.of(FLOOR, NSMITH)) {
                card.add(
                        "Whole create at p99, " + arm + ", ms",
                        times.get(arm).stream().sorted().toList().get(CREATES * 99 / 100 - 1));
            }
        }
    }

    /** Only these make nsmith log a line, and give its watch an event. */
    private void stored(Wire api) throws IOException {
        Map<String, List<Double>> times = interleave(api, List.of(NONE, FLOOR, NSMITH), CREATES / 3, false);
        double none = median(times.get(NONE));
        card.add("Added to a stored create at p50, nsmith, ms", median(times.get(NSMITH)) - none);
        card.add(
                "Added to a stored create at p50, nsmith, times the floor's",
                (median(times.get(NSMITH)) - none) / (median(times.get(FLOOR)) - none));
    }

    /** Shuffled, so that no arm always pays for what another left running. */
    private Map<String, List<Double>> interleave(Wire api, List<String> arms, int each, boolean dryRun)
            throws IOException {
        Map<String, List<Double>> times = new HashMap<>();
        List<String> turn = new ArrayList<>(arms);
        for (int i = 0; i < each; i++) {
            Collections.shuffle(turn, order);
            for (String arm : turn) {
                times.computeIfAbsent(arm, unused -> new ArrayList<>()).add(create(api, arm, dryRun));
            }
        }
        return times;
    }

    /** Returns milliseconds, provided that the arm did its work: a webhook that fails open would look fast. */
    private double create(Wire api, String arm, boolean dryRun) throws IOException {
        // The reconciler has no rule for the other arms' stored namespaces.
        String name = (dryRun || arm.equals(NSMITH) ? "team-new-" : "other-") + created++;
        byte[] request = testbed.create(Workload.namespace(name, Map.of(Testbed.ARM, arm), Map.of()), dryRun);
        long start = System.nanoTime();
        Wire.Response response = api.send(request);
        double millis = (System.nanoTime() - start) / 1e6;

        Map<String, String> added = new HashMap<>(Trees.labels(Trees.parse(response.ok())));
        added.keySet().removeAll(List.of(Testbed.ARM, "kubernetes.io/metadata.name"));
        boolean worked = testbed.guests().containsKey(arm)
                ? !added.isEmpty()
                : added.equals(arm.equals(NONE) ? Map.of() : Workload.labels(Workload.VALUE));
        if (!worked) {
            throw new IllegalStateException("arm " + arm + " gave " + name + " the labels " + added);
        }
        return millis;
    }
}
