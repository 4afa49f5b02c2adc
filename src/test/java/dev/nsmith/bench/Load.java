package dev.nsmith.bench;

import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;

/** Several connections at once, with a thread each. */
final class Load {
    interface Work {
        void on(Wire wire) throws IOException;
    }

    private Load() {}

    /** Returns the seconds from when all were connected until the last was done. */
    static double run(Address endpoint, int connections, Work work) throws InterruptedException {
        AtomicLong start = new AtomicLong();
        CyclicBarrier connected = new CyclicBarrier(connections, () -> start.set(System.nanoTime()));
        Callable<Long> worker = () -> {
            try (Wire wire = endpoint.connect()) {
                connected.await(1, TimeUnit.MINUTES);
                work.on(wire);
                return System.nanoTime();
            }
        };
        ExecutorService pool = Executors.newFixedThreadPool(connections);
        try {
            long end = Long.MIN_VALUE;
            // A socket's time-out does not cover writes.
            for (Future<Long> done : pool.invokeAll(Collections.nCopies(connections, worker), 15, TimeUnit.MINUTES)) {
                end = Math.max(end, done.get());
            }
            return (end - start.get()) / 1e9;
        } catch (ExecutionException | CancellationException e) {
            throw new IllegalStateException(endpoint.url() + ": " + e.getCause(), e);
        } finally {
            pool.shutdownNow();
        }
    }

    /** Sends the requests numbered {@code from} to {@code to - 1}, all of which must succeed. */
    static double each(Address endpoint, int connections, int from, int to, IntFunction<byte[]> request)
            throws InterruptedException {
        AtomicInteger next = new AtomicInteger(from);
        return run(endpoint, connections, wire -> {
            for (int index = next.getAndIncrement(); index < to; index = next.getAndIncrement()) {
                wire.send(request.apply(index)).ok();
            }
        });
    }
}
