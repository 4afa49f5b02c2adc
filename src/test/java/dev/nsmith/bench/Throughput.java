package dev.nsmith.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nsmith.bench.Scorecard.Target;
import dev.nsmith.harness.Child;
import dev.nsmith.harness.Trees;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** Reviews sent straight to each webhook, as fast as it answers. */
record Throughput(Testbed testbed, Scorecard card) {
    private static final int CONNECTIONS = 8;
    /** Not counted. Otherwise one arm's compiler would run during the next arm's turn. */
    private static final Duration LEAD_IN = Duration.ofSeconds(8);

    private static final Duration TURN = Duration.ofSeconds(2);

    void measure(int rounds) throws IOException, InterruptedException {
        try (Child unusedFloor = testbed.startFloor();
                Serving unusedServe = Serving.start(testbed.cluster())) {
            Map<String, Address> others = new LinkedHashMap<>(Map.of(Testbed.NSMITH, testbed.nsmith()));
            others.putAll(testbed.guests());
            perSecond(testbed.floor(), TURN);
            for (Address other : others.values()) {
                perSecond(other, LEAD_IN);
            }
            for (int round = 0; round < rounds; round++) {
                double floor = perSecond(testbed.floor(), TURN);
                card.add("Reviews a second, floor", floor);
                for (Map.Entry<String, Address> other : others.entrySet()) {
                    card.add(
                            "Throughput, " + other.getKey() + ", share of the floor's",
                            perSecond(other.getValue(), TURN) / floor,
                            other.getKey().equals(Testbed.NSMITH) ? Target.atLeast(0.3) : Target.NONE);
                }
            }
        }
    }

    /** An answer to the sample review, which must patch its labels. */
    static String patchingAnswer(Address webhook) throws IOException {
        try (Wire wire = webhook.connect()) {
            String answer = wire.send(review(webhook)).ok();
            String patch = Trees.parse(answer).at("/response/patch").asText();
            if (!new String(Base64.getDecoder().decode(patch), UTF_8).contains("/metadata/labels")) {
                throw new IllegalStateException(webhook.url() + " set no label: " + answer);
            }
            return answer;
        }
    }

    private static double perSecond(Address webhook, Duration time) throws IOException, InterruptedException {
        byte[] review = review(webhook);
        // Only the length, since a webhook may order its operations differently each time.
        int expected = patchingAnswer(webhook).length();
        LongAdder answered = new LongAdder();
        double seconds = Load.run(webhook, CONNECTIONS, wire -> {
            for (long end = System.nanoTime() + time.toNanos(); System.nanoTime() < end; answered.increment()) {
                String answer = wire.send(review).ok();
                if (answer.length() != expected) {
                    throw new IllegalStateException("the answer changed under load: " + answer);
                }
            }
        });
        return answered.sum() / seconds;
    }

    private static byte[] review(Address webhook) {
        return Wire.request("POST", webhook.path() + "?timeout=5s", Workload.review(), Testbed.JSON);
    }
}
