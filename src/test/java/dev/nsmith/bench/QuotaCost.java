package dev.nsmith.bench;

import static java.util.Objects.requireNonNull;

import dev.nsmith.bench.Scorecard.Target;
import dev.nsmith.harness.Api;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a TreeQuota adds to a Pod's create, on a cluster of its own. */
record QuotaCost(Testbed testbed, Scorecard card) {
    private static final String FEATURES = "--features=hierarchy,tree-quotas";
    private static final String POD =
            "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":{\"generateName\":\"p-\"},\"spec\":{\"containers\":[{\"name\":\"c\",\"image\":\"none\"}]}}";
    private static final int SIBLINGS = 10;
    private static final int PODS = 300;

    static void measure(int rounds, Scorecard card) throws IOException, InterruptedException {
        Testbed testbed = new Testbed(Map.of(), FEATURES);
        testbed.cluster().controlPlane().startControllerManager("resourcequota");
        try (Serving serve = Serving.start(testbed.cluster(), List.of(FEATURES))) {
            QuotaCost cost = new QuotaCost(testbed, card);
            cost.plant();
            for (int round = 0; round < rounds; round++) {
                cost.round(serve);
            }
        } finally {
            testbed.cluster().stop();
        }
    }

    private void plant() {
        Api api = testbed.cluster().api();
        api.create("{apiVersion: v1, kind: Namespace, metadata: {name: tree, annotations: {dana.hns.io/role: root}}}");
        for (int index = 0; index < SIBLINGS; index++) {
            api.createNamespace("tree-" + index, "dana.hns.io/parent=tree");
            api.createNamespace("plain-" + index);
            api.create(
                    "{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: plain-%d, name: q}, spec: {hard: {pods: 1M}}}"
                            .formatted(index));
        }
        api.create(
                "{apiVersion: nsmith.dev/v1, kind: TreeQuota, metadata: {namespace: tree, name: q}, spec: {hard: {pods: 1M}}}");
        testbed.cluster()
                .kubectl("wait", "treequota", "q", "-n", "tree", "--for=condition=Ready", "--timeout=60s")
                .ok();
    }

    private void round(Serving serve) throws IOException, InterruptedException {
        Map<String, List<Double>> millis = Map.of("plain", new ArrayList<>(), "tree", new ArrayList<>());
        try (Wire wire = testbed.apiServer().connect()) {
            for (int index = 0; index < 2 * PODS; index++) {
                String arm = index % 2 == 0 ? "plain" : "tree";
                byte[] request = create(arm, index / 2);
                long start = System.nanoTime();
                wire.send(request).ok();
                requireNonNull(millis.get(arm)).add((System.nanoTime() - start) / 1e6);
            }
        }
        double plain = Scorecard.median(millis.get("plain"));
        card.add("A Pod's create under a ResourceQuota, p50, ms", plain);
        card.add(
                "The same under a TreeQuota, times that",
                Scorecard.median(millis.get("tree")) / plain,
                Target.atMost(3));
        double reviews = serve.metric("nsmith_admissions_total", "");
        card.add(
                "Pods a second under ResourceQuotas",
                PODS / Load.each(testbed.apiServer(), SIBLINGS, 0, PODS, index -> create("plain", index)));
        card.add("Reviews that those cause", serve.metric("nsmith_admissions_total", "") - reviews, Target.atMost(0));
        card.add(
                "Pods a second in one tree",
                PODS / Load.each(testbed.apiServer(), SIBLINGS, 0, PODS, index -> create("tree", index)));
        if (reviews < PODS) {
            throw new IllegalStateException("the tree's Pods did not reach the webhook");
        }
    }

    private byte[] create(String arm, int index) {
        return testbed.post(Api.NAMESPACES + "/" + arm + "-" + index % SIBLINGS + "/pods", POD);
    }
}
