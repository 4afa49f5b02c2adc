package dev.nsmith.source;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.nsmith.util.Text;
import java.io.IOException;
import java.util.Arrays;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.ReaderException;

/** Puts the parsers' complaints into one line, with a remedy for the usual slips. */
final class SyntaxErrors {
    private static final int NO_BREAK_SPACE = 0xA0;

    private SyntaxErrors() {}

    static BadFileException explain(YAMLException error) {
        if (error.getCause() instanceof IOException cause) {
            return BadFileException.of(cause);
        }
        if (error instanceof ReaderException control) {
            return new BadFileException(
                    0,
                    String.format("holds the control character U+%04X; save it as UTF-8 text", control.getCodePoint()));
        }
        if (error instanceof MarkedYAMLException marked && marked.getProblemMark() != null) {
            Mark context = marked.getContextMark();
            String begun = context == null || marked.getContext() == null
                    ? ""
                    : " (" + marked.getContext() + " from line " + (context.getLine() + 1) + ")";
            return new BadFileException(
                    marked.getProblemMark(),
                    "not valid YAML: " + Text.shorten(marked.getProblem(), 200) + begun + remedy(marked));
        }
        return new BadFileException(0, "not valid YAML: " + error.getMessage());
    }

    static BadFileException explain(IOException failure) {
        if (!(failure instanceof JsonProcessingException error)) {
            return BadFileException.of(failure);
        }
        JsonLocation at = error.getLocation();
        // Jackson goes on to name its own classes and settings.
        String problem =
                error.getOriginalMessage().replaceFirst("(?s) \\((start marker|for |not recognized).*|: enable .*", "");
        return new BadFileException(at == null ? 0 : at.getLineNr(), "not valid JSON: " + problem);
    }

    private static String remedy(MarkedYAMLException error) {
        String context = String.valueOf(error.getContext());
        if (context.contains("flow") && error.getProblem().endsWith("{")) {
            return "; inside { } or [ ], quote a value that has a placeholder";
        }
        if (context.contains("alias") || error.getProblem().contains("undefined alias")) {
            return "; quote a value that starts with *";
        }
        if (error.getProblem().contains("unknown escape")) {
            return "; put a pattern in single quotes";
        }
        return Arrays.stream(error.getProblemMark().getBuffer()).anyMatch(character -> character == NO_BREAK_SPACE)
                ? "; the text holds a no-break space, as from a web page, which YAML does not take for a space"
                : "";
    }
}
