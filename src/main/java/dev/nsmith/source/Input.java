package dev.nsmith.source;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file, or standard input for {@code -}, that ends in a refusal once it has given too much. */
final class Input extends FilterInputStream {
    private final Limits limits;
    private long total;

    private Input(InputStream in, Limits limits, long spent) {
        super(in);
        this.limits = limits;
        this.total = spent;
    }

    /** @param spent bytes of other files that count against the same limit */
    static Input open(Path path, Limits limits, long spent) throws IOException {
        if (isStandardInput(path)) {
            return new Input(System.in, limits, spent);
        }
        checkSize(spent + Files.size(path), limits);
        return new Input(Files.newInputStream(path), limits, spent);
    }

    static boolean isStandardInput(Path path) {
        return path.toString().equals("-");
    }

    static String name(Path path) {
        return isStandardInput(path) ? "standard input" : path.toString();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        total += Math.max(0, count);
        checkSize(total, limits);
        return count;
    }

    /** Java 17 seeks to answer this, which fails on a pipe such as the shell's {@code <(command)}. */
    @Override
    public int available() {
        return 0;
    }

    private static void checkSize(long bytes, Limits limits) {
        if (bytes > limits.bytes()) {
            throw new BadFileException(0, "the input is over the limit of " + limits.mebibytes() + " MiB");
        }
    }
}
