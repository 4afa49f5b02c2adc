package dev.nsmith.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.annotation.CheckReturnValue;

/** Runs the packaged jar, or the launcher that the system property {@code nsmith.launcher} names. */
public final class Product {
    /** Where nothing listens, so that a command given no cluster can never find the developer's own. */
    private static final Path NO_CLUSTER =
            Io.write(Io.scratchFolder().resolve("kubeconfig"), """
            apiVersion: v1
            kind: Config
            current-context: nowhere
            contexts:
            - {name: nowhere, context: {cluster: nowhere, user: nobody}}
            clusters:
            - {name: nowhere, cluster: {server: "https://127.0.0.1:%d"}}
            users:
            - {name: nobody, user: {token: none}}
            """.formatted(Ports.reserve()));

    /** The jar, with its classes archived on first use: loading them takes a third of a short run. */
    private static final class Built {
        static final Path JAR =
                Path.of(System.getProperty("nsmith.jar", "target/nsmith.jar")).toAbsolutePath();
        static final Path CLASSES = Io.scratchFolder().resolve("nsmith.jsa");

        static {
            jar(JAR, "-XX:ArchiveClassesAtExit=" + CLASSES).with("warm-up").ok();
        }
    }

    private Product() {}

    /** A command with no cluster to reach. {@code env("JDK_JAVA_OPTIONS", "-Xmx256m")} adds JVM flags. */
    @CheckReturnValue
    public static Command nsmith(String... args) {
        String launcher = System.getProperty("nsmith.launcher", "");
        return (launcher.isEmpty() ? jar(Built.JAR, "-XX:SharedArchiveFile=" + Built.CLASSES) : Command.of(launcher))
                .with(args)
                .env("KUBECONFIG", NO_CLUSTER);
    }

    @CheckReturnValue
    public static Command jar(Path jar, String... jvmFlags) {
        if (!Files.exists(jar)) {
            throw new IllegalStateException(jar + " is missing. Build it with: mvn package -DskipTests");
        }
        // These runs are short, so the optimising compiler and a concurrent collector would only cost.
        return Command.of(Path.of(System.getProperty("java.home"), "bin", "java"))
                .with("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmn48m")
                .with(jvmFlags)
                .with("-jar", jar.toString());
    }
}
