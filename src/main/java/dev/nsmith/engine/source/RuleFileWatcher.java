package dev.nsmith.engine.source;

import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.core.rules.RuleSet;
import dev.nsmith.engine.Metrics;
import dev.nsmith.engine.RuleSource;
import dev.nsmith.kube.WorkQueue;
import dev.nsmith.kube.model.Listeners;
import dev.nsmith.kube.model.Subscription;
import dev.nsmith.kube.model.Text;
import dev.nsmith.kube.model.UserError;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rules from files, which are read again when they change. It compares contents, because file watchers and
 * timestamps miss the symlink swap of a mounted ConfigMap. While the files are broken or empty, the last good set stands.
 */
public final class RuleFileWatcher implements RuleSource {
    private static final Logger LOG = LoggerFactory.getLogger(RuleFileWatcher.class);
    private static final Duration POLL = Duration.ofMillis(500);

    private final RulePaths paths;
    private final RuleParser parser;
    private final Metrics metrics;
    private final Listeners listeners = new Listeners();
    private final WorkQueue<String> queue;

    private List<RulePaths.Contents> lastSeen;
    private List<RulePaths.Contents> lastTried;
    private volatile Loaded loaded;

    private record Loaded(List<RulePaths.Contents> contents, RuleSet rules, List<String> filesWithRules) {}

    RuleFileWatcher(List<Path> paths, RuleParser parser, Metrics metrics) {
        this.paths = new RulePaths(paths);
        this.parser = parser;
        this.metrics = metrics;
        this.lastSeen = this.paths.fetch();
        this.lastTried = lastSeen;
        this.loaded = load(lastSeen);
        this.queue = WorkQueue.of("rules", 1, metrics, key -> poll());
    }

    /** Throws a {@link UserError} if the files are not good to begin with. */
    public static RuleFileWatcher start(List<Path> paths, RuleParser parser, Metrics metrics) {
        RuleFileWatcher rules = new RuleFileWatcher(paths, parser, metrics);
        rules.queue.pollEvery(POLL, "files");
        return rules;
    }

    @Override
    public RuleSet current() {
        return loaded.rules();
    }

    /** Always, since there is a whole set from the start. */
    @Override
    public boolean isSynced() {
        return true;
    }

    @Override
    public Subscription onChange(Runnable listener) {
        return listeners.add(listener);
    }

    @Override
    public RuleSet read() {
        return current();
    }

    @Override
    public boolean confirmDeleted(String rule) {
        Loaded good = loaded;
        return !good.rules().contains(rule)
                && !good.rules().all().isEmpty()
                // It may have been truncated before this process started.
                && good.contents().stream()
                        .flatMap(path -> path.files().values().stream())
                        .allMatch(ByteBuffer::hasRemaining)
                && paths.fetch().equals(good.contents());
    }

    @Override
    public void close() {
        queue.close();
    }

    void poll() {
        try {
            List<RulePaths.Contents> contents = paths.fetch();
            // Half a file can be valid, and so can a mix of old and new files. Two equal looks rule out most of that.
            boolean settled = contents.equals(lastSeen);
            lastSeen = contents;
            if (settled && !contents.equals(lastTried)) {
                lastTried = contents;
                loaded = successor(contents);
                LOG.info(
                        "the rule files changed; {} in force",
                        Text.count(current().rules().size(), "rule"));
                listeners.tell();
            }
        } catch (UserError e) {
            metrics.failed("rules");
            LOG.error(
                    "keeping the last good rules, because {}",
                    String.join(" ", String.valueOf(e.getMessage()).lines().toList()));
        }
    }

    /** A file that turns empty has more likely been truncated than retired. */
    private Loaded successor(List<RulePaths.Contents> contents) {
        Loaded next = load(contents);
        Set<String> emptied = new TreeSet<>(loaded.filesWithRules());
        emptied.removeAll(next.filesWithRules());
        emptied.retainAll(contents.stream()
                .flatMap(path -> path.files().keySet().stream())
                .map(Diagnostic::nameOf)
                .toList());
        if (!emptied.isEmpty()) {
            throw new UserError(
                    String.join(", ", emptied) + " turned empty; to drop all of a file's rules, delete the file");
        }
        return next;
    }

    private Loaded load(List<RulePaths.Contents> contents) {
        CheckResult report = RuleCollector.collect(contents, parser);
        return new Loaded(
                contents,
                RuleFiles.accept(report),
                report.definitions().stream().map(CheckResult.Definition::file).toList());
    }
}
