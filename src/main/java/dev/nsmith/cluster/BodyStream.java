package dev.nsmith.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A response's body as it arrives, which the client's own streams hold back until it is whole. A broken one just ends. */
final class BodyStream extends InputStream implements AsyncBody.Consumer<List<ByteBuffer>> {
    private final Duration silence;
    private final BlockingQueue<Optional<ByteBuffer>> chunks = new LinkedBlockingQueue<>();
    private Optional<ByteBuffer> current = Optional.of(ByteBuffer.allocate(0));
    private @Nullable AsyncBody body;

    BodyStream(Duration silence) {
        this.silence = silence;
    }

    InputStream of(AsyncBody source) {
        body = source;
        var unused = source.done().whenComplete((none, error) -> chunks.add(Optional.empty()));
        return this;
    }

    @Override
    public void consume(List<ByteBuffer> buffers, AsyncBody source) {
        chunks.add(Optional.of(ByteBuffer.wrap(BufferUtil.toArray(buffers))));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (current.isPresent() && !current.get().hasRemaining()) {
            requireNonNull(body).consume();
            try {
                current = Optional.ofNullable(chunks.poll(silence.toMillis(), TimeUnit.MILLISECONDS))
                        .orElseThrow(() -> new IOException("the watch stalled"));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
        }
        int count = current.map(chunk -> Math.min(length, chunk.remaining())).orElse(-1);
        current.ifPresent(chunk -> chunk.get(into, offset, count));
        return count;
    }

    @Override
    public void close() {
        requireNonNull(body).cancel();
    }
}
