package dev.nsmith.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.cli.report.Style;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** {@code -o}, and a result in the form that it names. */
final class OutputFlag {
    enum Format {
        TEXT,
        JSON
    }

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            order = 90,
            description = "text or json. Default: text.")
    private Format format = Format.TEXT;

    String render(Function<Style, List<String>> text, Supplier<JsonNode> json) {
        return format == Format.JSON ? json.get().toPrettyString() : String.join("\n", text.apply(Terminal.style()));
    }
}
