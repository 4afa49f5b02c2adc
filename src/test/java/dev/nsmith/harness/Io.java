package dev.nsmith.harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Files and waiting, without checked exceptions. */
public final class Io {
    /** Generous, because CI runs two control planes on two cores. Only a failure waits this long. */
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private Io() {}

    /** Polls until the condition holds; {@code what} completes the sentence "Timed out waiting for". */
    public static void waitFor(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Timed out waiting for " + what);
            }
            run(() -> Thread.sleep(50));
        }
    }

    /** A folder that is deleted when this JVM exits. */
    public static Path scratchFolder() {
        Path folder = call(() -> Files.createTempDirectory("nsmith-"));
        Child.afterAllHaveEnded(() -> deleteTree(folder));
        return folder;
    }

    public static Path write(Path file, String text) {
        return call(() -> Files.writeString(file, text));
    }

    public static String read(Path file) {
        return new String(call(() -> Files.readAllBytes(file)), StandardCharsets.UTF_8);
    }

    static void deleteTree(Path folder) {
        if (Files.exists(folder)) {
            run(() -> {
                try (Stream<Path> files = Files.walk(folder)) {
                    for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                        Files.deleteIfExists(file);
                    }
                }
            });
        }
    }

    public static <T> T call(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void run(Action action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    interface Action {
        void run() throws IOException, InterruptedException;
    }
}
