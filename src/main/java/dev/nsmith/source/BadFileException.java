package dev.nsmith.source;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import org.yaml.snakeyaml.error.Mark;

/** Why the rest of a file cannot be read. */
final class BadFileException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int line;

    /** @param line from 1, or 0 for the file as a whole */
    BadFileException(int line, String message) {
        super(message);
        this.line = line;
    }

    BadFileException(Mark mark, String message) {
        this(mark.getLine() + 1, message);
    }

    static BadFileException of(IOException cause) {
        if (cause instanceof NoSuchFileException) {
            return new BadFileException(0, "no such file or folder");
        }
        if (cause instanceof AccessDeniedException) {
            return new BadFileException(0, "permission denied");
        }
        if (cause instanceof FileSystemLoopException) {
            return new BadFileException(0, "the link " + cause.getMessage() + " leads to a folder that holds it");
        }
        if (cause instanceof CharacterCodingException) {
            return new BadFileException(0, "is not UTF-8 text; save it as UTF-8");
        }
        return new BadFileException(0, "cannot be read: " + cause.getMessage());
    }

    Diagnostic in(String file) {
        return new Diagnostic(Diagnostic.Severity.ERROR, file, line, "", "", String.valueOf(getMessage()));
    }

    int line() {
        return line;
    }
}
