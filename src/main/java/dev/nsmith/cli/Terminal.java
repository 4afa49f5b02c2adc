package dev.nsmith.cli;

import dev.nsmith.cli.report.Style;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** What is shown only to a person at a terminal. */
final class Terminal {
    private Terminal() {}

    /** Null where there is no terminal. */
    static @Nullable ProgressBar progressBar(int namespaces) {
        return isAttached()
                ? new ProgressBarBuilder()
                        .setTaskName("Namespaces")
                        .setInitialMax(namespaces)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .clearDisplayOnFinish()
                        .build()
                : null;
    }

    static Style style() {
        return new Style(
                isAttached() && System.getenv().getOrDefault("NO_COLOR", "").isEmpty());
    }

    // Only Java 22 to 24 give a console without a terminal, and nsmith runs on 17 and 25.
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isAttached() {
        return System.console() != null;
    }
}
