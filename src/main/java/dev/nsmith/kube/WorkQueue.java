package dev.nsmith.kube;

import dev.nsmith.kube.model.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a job for each key that is added: never one key twice at once, once more if it is added meanwhile, and again
 * after a growing pause if the job fails. Each kind of work has its own queue, so that none starves another.
 */
public final class WorkQueue<K> implements Subscription {
    public interface Job<K> {
        /** An exception counts as {@code RETRY}, and is logged. */
        Result run(K key);
    }

    public enum Result {
        DONE,
        RETRY
    }

    private static final Logger LOG = LoggerFactory.getLogger(WorkQueue.class);
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 25_000;

    /** The backlog gets one turn in this many, however much is urgent. */
    private static final int BACKLOG_TURN = 8;

    private final String name;
    private final int threads;
    private final Predicate<K> isUrgent;
    private final Job<K> job;
    private final Meter meter;
    private final Subscription gauge;
    private final ScheduledThreadPoolExecutor workers;

    private final Lanes<K> urgent;
    private final Lanes<K> backlog;
    private final Set<K> addedWhileRunning = new HashSet<>();
    private final Set<K> running = new HashSet<>();
    private final Map<K, ScheduledFuture<?>> delayed = new HashMap<>();
    private final Map<K, Integer> failures = new HashMap<>();
    private int busyWorkers;
    private int turn;

    public WorkQueue(String name, int threads, Meter meter, Job<K> job) {
        this(name, threads, meter, key -> false, key -> "", job);
    }

    /** Keys that are urgent when they are added go ahead of the others. Among each, the groups take turns. */
    public WorkQueue(
            String name, int threads, Meter meter, Predicate<K> isUrgent, Function<K, Object> groupOf, Job<K> job) {
        this.urgent = new Lanes<>(groupOf);
        this.backlog = new Lanes<>(groupOf);
        this.name = name;
        this.threads = threads;
        this.isUrgent = isUrgent;
        this.job = job;
        this.meter = meter;
        this.workers = new ScheduledThreadPoolExecutor(threads, Threads.daemons(name));
        workers.setRemoveOnCancelPolicy(true);
        this.gauge = meter.queueDepth(name, this::depth);
    }

    /** For a job that is done unless it throws. */
    public static <K> WorkQueue<K> of(String name, int threads, Meter meter, Consumer<K> job) {
        return new WorkQueue<>(name, threads, meter, key -> {
            job.accept(key);
            return Result.DONE;
        });
    }

    public synchronized void add(K key) {
        if (running.contains(key)) {
            addedWhileRunning.add(key);
        } else if (isUrgent.test(key)) {
            backlog.remove(key);
            urgent.add(key);
        } else if (!urgent.contains(key)) {
            backlog.add(key);
        }
        wakeWorker();
    }

    /** Of several calls for one key the earliest time wins, so a burst of changes makes one run. */
    public synchronized void addAfter(K key, Duration delay) {
        ScheduledFuture<?> waiting = delayed.get(key);
        if (workers.isShutdown() || (waiting != null && waiting.getDelay(TimeUnit.MILLISECONDS) <= delay.toMillis())) {
            return;
        }
        cancelDelay(key);
        delayed.put(key, workers.schedule(() -> due(key), delay.toMillis(), TimeUnit.MILLISECONDS));
    }

    /** Adds the key again and again, until the queue is closed. */
    public void pollEvery(Duration period, K key) {
        var unused = workers.scheduleWithFixedDelay(
                () -> add(key), period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether nothing runs or is ready to. Keys that wait out a delay do not count. */
    public synchronized boolean isIdle() {
        return depth() == 0 && running.isEmpty();
    }

    /** Waits until no work is left, retries included. */
    public synchronized void awaitEmpty() throws InterruptedException {
        while (!workers.isShutdown() && !(isIdle() && delayed.isEmpty())) {
            wait();
        }
    }

    /** Drops what waits, and interrupts what runs. */
    @Override
    public synchronized void close() {
        workers.shutdownNow();
        gauge.close();
        notifyAll();
    }

    private synchronized int depth() {
        return urgent.size() + backlog.size();
    }

    private synchronized void due(K key) {
        delayed.remove(key);
        add(key);
    }

    /** The pool gets no more tasks than it has threads, so that neither an urgent key nor a timer queues behind them. */
    private void wakeWorker() {
        if (!workers.isShutdown() && busyWorkers < Math.min(threads, running.size() + depth())) {
            busyWorkers++;
            workers.execute(() -> process(take()));
        }
    }

    private void process(K key) {
        Result result = Result.RETRY;
        try {
            result = job.run(key);
        } catch (RuntimeException e) {
            log(key, e);
        } finally {
            finish(key, result);
        }
    }

    private void log(K key, RuntimeException error) {
        // Losing a race only means that a cache was a moment behind.
        if (workers.isShutdown() || (error instanceof ApiException api && api.isStale())) {
            return;
        }
        meter.failed(name);
        if (error instanceof ApiException) {
            LOG.warn("{} {}: {}; will retry", name, key, error.getMessage());
        } else {
            LOG.error("{} {}: failed; will retry", name, key, error);
        }
    }

    /** The run that begins does whatever the key was waiting for; the job asks again if it needs to. */
    private synchronized K take() {
        K key = (urgent.size() == 0 || (++turn % BACKLOG_TURN == 0 && backlog.size() > 0) ? backlog : urgent).take();
        running.add(key);
        cancelDelay(key);
        return key;
    }

    private synchronized void finish(K key, Result result) {
        running.remove(key);
        busyWorkers--;
        if (result == Result.DONE) {
            failures.remove(key);
        } else {
            int doublings = Math.min(failures.merge(key, 1, Integer::sum) - 1, 20);
            addAfter(key, Duration.ofMillis(Math.min(FIRST_PAUSE_MILLIS << doublings, LONGEST_PAUSE_MILLIS)));
        }
        if (addedWhileRunning.remove(key)) {
            add(key);
        }
        wakeWorker();
        if (isIdle()) {
            notifyAll();
        }
    }

    private void cancelDelay(K key) {
        ScheduledFuture<?> waiting = delayed.remove(key);
        if (waiting != null) {
            waiting.cancel(false);
        }
    }
}
