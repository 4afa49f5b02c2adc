package dev.nsmith.demo;

import dev.nsmith.harness.Binaries;
import dev.nsmith.harness.Child;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Tool;
import java.nio.file.Path;
import java.util.List;

/** What {@code scripts/demo} runs. The harness stops every process when this JVM exits, also on Ctrl-C. */
public final class Demo {
    private Demo() {}

    public static void main(String[] args) throws InterruptedException {
        LocalCluster cluster = new LocalCluster();
        try {
            System.out.println("Starting etcd and kube-apiserver on loopback");
            cluster.start();
            new Scenes(new Stage(cluster)).play();
        } catch (IllegalStateException e) {
            // Ctrl-C reaches our processes too, and a step that it broke is no failure.
            if (!Child.isExiting()) {
                System.err.println("\nThe demo failed: " + e.getMessage() + "\n" + cluster.logTails());
            }
            System.exit(1);
        }
        if (List.of(args).contains("--keep")) {
            invite(cluster);
            Thread.currentThread().join();
        }
        System.out.println("\nDone. To try things yourself on this cluster, run scripts/demo --keep");
        System.exit(0);
    }

    private static void invite(LocalCluster cluster) {
        System.out.printf(
                """

                The cluster and nsmith keep running until you press Ctrl-C. In another terminal:

                export KUBECONFIG="%s"
                alias kubectl='"%s"'
                alias nsmith='java -jar "%s"'

                """,
                cluster.controlPlane().kubeconfig(),
                Binaries.path(Tool.KUBECTL),
                Path.of("target/nsmith.jar").toAbsolutePath());
    }
}
