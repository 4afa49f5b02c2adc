package dev.nsmith.engine.source;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** How much some files may hold together. It counts what they expand to, since a few aliases can stand for gigabytes. */
final class Budget {
    private final int mebibytes;
    private final int maxValues;
    private long values;
    private long characters;
    private int unread;

    private Budget(int mebibytes, int maxValues) {
        this.mebibytes = mebibytes;
        this.maxValues = maxValues;
        this.unread = mebibytes << 20;
    }

    static Budget forRules() {
        return new Budget(8, 250_000);
    }

    /** Each namespace takes some 50 values and a few KiB, managed fields included. */
    static Budget forDump() {
        return new Budget(64, 1_000_000);
    }

    /** Reads a file, or standard input for {@code -}. */
    ByteBuffer read(Path path) {
        // The wrapper keeps Java from seeking, which fails on a pipe such as the shell's <(command).
        try (InputStream in =
                new DataInputStream(path.toString().equals("-") ? System.in : Files.newInputStream(path))) {
            byte[] file = in.readNBytes(unread + 1);
            if (file.length > unread) {
                throw new BadFileException(0, "the input is over the limit of " + mebibytes + " MiB");
            }
            unread -= file.length;
            return ByteBuffer.wrap(file);
        } catch (IOException e) {
            throw BadFileException.of(e);
        }
    }

    void spend(int moreValues, int moreCharacters, int line) {
        values += moreValues;
        characters += moreCharacters;
        if (isSpent()) {
            String limit = values > maxValues ? maxValues + " values" : mebibytes + " MiB";
            throw new BadFileException(line, "the input is over the limit of " + limit + ", with aliases written out");
        }
    }

    boolean isSpent() {
        return values > maxValues || characters > mebibytes << 20;
    }
}
