package dev.nsmith.bench;

import dev.nsmith.harness.Api;
import dev.nsmith.harness.Trees;
import java.util.HashMap;
import java.util.Map;

/** The stored namespaces that the measures relabel. Each pass gives the five labels a new value. */
final class Fleet {
    private static final String MEMBER = "bench.nsmith.dev/fleet";
    private static final int THREADS = 16;

    private final Testbed testbed;

    private int size;
    private int passes;

    Fleet(Testbed testbed) {
        this.testbed = testbed;
    }

    int size() {
        return size;
    }

    /** New members come with labels and a record, so that every pass has the same work. */
    void growTo(int count) throws InterruptedException {
        String uid = testbed.cluster()
                .api()
                .namespace("kube-system")
                .at("/metadata/uid")
                .asText();
        Map<String, String> labels = new HashMap<>(Workload.labels(Workload.VALUE));
        labels.put(MEMBER, "true");
        Load.each(testbed.apiServer(), THREADS, size, count, index -> {
            String name = name(index);
            return testbed.create(Workload.namespace(name, labels, Workload.record(name, uid, Workload.VALUE)), false);
        });
        size = count;
    }

    /** Seconds for the whole command, the JVM's start included. */
    double backfill() {

        String value = changeRule();
        long start = System.nanoTime();
        testbed.cluster().nsmith("backfill").ok();
        double seconds = (System.nanoTime() - start) / 1e9;
        requireAll(value);
        return seconds;
    }

    /** Seconds for one patch each and nothing else: no start, no list, no precondition and no record. */
    double patchBare() throws InterruptedException {
        String value = nextValue();
        String patch = Trees.of(Map.of("metadata", Map.of("labels", Workload.labels(value))))
                .toString();
        double seconds = Load.each(testbed.apiServer(), THREADS, 0, size, index -> testbed.patch(name(index), patch));
        requireAll(value);
        return seconds;
    }

    /** Returns the value that the rule now wants. */
    String changeRule() {
        String value = nextValue();
        testbed.cluster().api().apply(Workload.rules(1, value).get(0));
        return value;
    }

    void requireAll(String value) {
        if (!allHave(value)) {
            throw new IllegalStateException("some namespaces were not relabelled to " + value);
        }
    }

    boolean allHave(String value) {
        String stragglers = "?limit=1&labelSelector=" + MEMBER + "," + Workload.FIRST_LABEL + "!=" + value;
        // One is read by name too, since a selector that matched nothing would find no straggler either.
        return value.equals(testbed.cluster().api().labels(name(size() - 1)).get(Workload.FIRST_LABEL))
                && testbed.cluster()
                        .api()
                        .send("GET", Api.NAMESPACES + stragglers, "application/json", "")
                        .body()
                        .path("items")
                        .isEmpty();
    }

    private String nextValue() {
        return "pass-" + ++passes;
    }

    private static String name(int index) {
        return "team-" + index;
    }
}
