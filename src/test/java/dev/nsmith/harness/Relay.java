package dev.nsmith.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP relay between two loopback ports, which can fail as a load balancer does. */
public final class Relay implements AutoCloseable {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();
    private final ServerSocket listener;
    private volatile int[] targets;
    private final AtomicInteger accepted = new AtomicInteger();
    private final Semaphore held = new Semaphore(0);
    private volatile long holdAfter = Long.MAX_VALUE;

    /** The requests that reached it as a proxy. */
    public final List<String> tunnels = new CopyOnWriteArrayList<>();

    private final boolean isProxy;

    /** Several targets take new connections in turn. */
    public Relay(int... targets) throws IOException {
        this(ANY_PORT, targets, false);
    }

    /** As an HTTP proxy, it leads to the target whatever it is asked for. */
    public Relay(int target, boolean isProxy) throws IOException {
        this(ANY_PORT, new int[] {target}, isProxy);
    }

    public Relay(InetSocketAddress address, int target) throws IOException {
        this(address, new int[] {target}, false);
    }

    private Relay(InetSocketAddress address, int[] targets, boolean isProxy) throws IOException {
        this.isProxy = isProxy;
        this.targets = targets;
        this.listener = new ServerSocket(address.getPort(), 50, address.getAddress());
        threads.execute(this::accept);
    }

    public int connections() {
        return accepted.get();
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The connections that are open now stay open, and carry nothing more. New ones work. */
    public void silence() {
        silenced.addAll(open);
    }

    /** A connection that has carried this many bytes stops, until {@link #resume}. */
    public void holdAfter(long bytes) {
        holdAfter = bytes;
    }

    public boolean isHolding() {
        return held.hasQueuedThreads();
    }

    public void resume() {
        holdAfter = Long.MAX_VALUE;
        held.release(held.getQueueLength());
    }

    public void switchTo(int target) {
        targets = new int[] {target};
        cut();
    }

    /** Closes the connections that are open now. */
    public void cut() {
        open.forEach(this::hangUp);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
        threads.shutdownNow();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException closed) {
                return;
            }
        }
    }

    private void connect(Socket client) {
        try {
            if (isProxy) {
                tunnel(client);
            }
            Socket server =
                    new Socket(InetAddress.getLoopbackAddress(), targets[accepted.getAndIncrement() % targets.length]);
            threads.execute(() -> pump(client, server));
            threads.execute(() -> pump(server, client));
        } catch (IOException targetIsDown) {
            hangUp(client);
        }
    }

    private void tunnel(Socket client) throws IOException {
        StringBuilder head = new StringBuilder();
        for (int next = 0; next >= 0 && head.indexOf("\r\n\r\n") < 0; head.append((char) next)) {
            next = client.getInputStream().read();
        }
        tunnels.add(head.toString());
        client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
    }

    private void pump(Socket from, Socket to) {
        open.add(from);
        byte[] buffer = new byte[16 * 1024];
        try {
            to.setTcpNoDelay(true);
            long carried = 0;
            for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
                carried += count;
                if (carried > holdAfter) {
                    held.acquireUninterruptibly();
                }
                if (!silenced.contains(from)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException reset) {
            hangUp(from);
        }
        if (!silenced.contains(from)) {
            hangUp(to);
        }
    }

    private void hangUp(Socket socket) {
        try {
            open.remove(socket);
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
