package dev.nsmith.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.Io;
import dev.nsmith.harness.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Follows the adoption guide as its reader would: saves each file, runs each command, and compares what it prints. */
class GuideIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(yaml|console)\n(.*?)```");

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    @Test
    void everyCommandPrintsWhatTheGuideShows() throws IOException {
        cluster.api().createNamespace("team-pay");
        cluster.kubectl("label", "namespace", "team-pay", "tier=legacy").ok();
        cluster.api().createNamespace("team-search");
        cluster.install();
        cluster.serve("--take-back-after=1s");
        List<MatchResult> blocks = BLOCK.matcher(Io.read(Path.of("docs/getting-started.md")))
                .results()
                .toList();
        assertThat(blocks).hasSize(8);

        for (MatchResult block : blocks) {
            String text = block.group(2);
            if (block.group(1).equals("yaml")) {
                Path file = cluster.controlPlane().folder().resolve(text.substring("# ".length(), text.indexOf('\n')));
                Files.createDirectories(file.getParent());
                Files.writeString(file, text);
            } else {
                Stream.of(text.split("(?m)^\\$ ", -1)).skip(1).forEach(GuideIT::run);
            }
        }

        assertThat(cluster.api().labels("team-pay"))
                .containsOnlyKeys("kubernetes.io/metadata.name", "tier")
                .containsValue("legacy");
    }

    /** A read is repeated until the leader has caught up. The wait before a take-back is shorter here. */
    private static void run(String step) {
        String command = step.substring(0, step.indexOf('\n'));
        String expected = step.substring(command.length() + 1).replace("60 s", "1 s");

        ThrowingRunnable once = () -> {
            Result result = cluster.shell("exec 2>&1; " + command).run();
            assertThat(result.out().replaceAll(" +\n", "\n")).as(command).isEqualToIgnoringNewLines(expected);
            assertThat(result.exitCode()).as(command).isEqualTo(command.startsWith("nsmith plan") ? 1 : 0);
        };
        if (command.matches("kubectl get .*|nsmith plan .*")) {
            await().untilAsserted(once);
        } else {
            assertThatCode(once::run).doesNotThrowAnyException();
            cluster.audit().awaitQuiet();
        }
    }
}
