package dev.nsmith.engine.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.plan.World;
import dev.nsmith.harness.Trees;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.UserError;
import dev.nsmith.kube.model.Yaml;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectFilesTest {
    @Test
    void flattensListsAndKeepsValuesAsTyped(@TempDir Path folder) {
        Path file = new RuleFolder(folder).write("dump.yaml", """
                apiVersion: v1
                kind: Namespace
                metadata: {name: 007, labels: {v: 1.10}}
                ---
                apiVersion: v1
                items:
                - metadata: {name: b, annotations: {on: no}}
                kind: NamespaceList
                """);

        assertThat(ObjectFiles.read(file))
                .containsExactly(
                        Trees.parse("{apiVersion: v1, kind: Namespace, metadata: {name: '007', labels: {v: '1.10'}}}"),
                        Trees.parse(
                                "{apiVersion: v1, kind: Namespace, metadata: {name: b, annotations: {'on': 'no'}}}"));
    }

    @Test
    void readsADumpThatIsPastTheLimitsForRules(@TempDir Path folder) {
        String labels = IntStream.range(0, 25)
                .mapToObj(i -> "\"key" + i + "\": \"" + "v".repeat(30) + "\"")
                .collect(Collectors.joining(","));
        String item = "{\"kind\": \"Namespace\", \"metadata\": {\"name\": \"a\", \"labels\": {" + labels + "}}}";
        String dump = "{\"items\": [" + String.join(",", Collections.nCopies(10_000, item)) + "], \"kind\": \"List\"}";

        assertThat(ObjectFiles.read(new RuleFolder(folder).write("dump.json", dump)))
                .hasSize(10_000)
                .endsWith(Json.parse(item));
    }

    @Test
    void namesTheLineOfADuplicateKey(@TempDir Path folder) {
        Path file = new RuleFolder(folder).write("dump.yaml", "kind: Namespace\nmetadata: {}\nkind: Namespace\n");

        assertThatThrownBy(() -> ObjectFiles.read(file))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("dump.yaml:3: error: kind: duplicate key")
                .hasMessageContaining("put --- between");
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of(
                        "\n", "\r", "\t", " ", "\u0085", "\u2028", "\uFEFF", "\u007f", "\0", "😀", "#", ": ", "- ",
                        "---", "<<", "~", "null", "no", "1", ".", "0x", "'", "\"", "\\", "${", "a")
                .list()
                .ofMaxSize(5)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1", tries = 2000)
    void anyTextSurvivesBeingPrintedAndReadAgain(@ForAll("texts") String key, @ForAll("texts") String value) {
        ObjectNode rule = Json.object();
        rule.putObject("spec").putArray("resources").addObject().put(key, value);

        for (String printed : List.of(Yaml.document(rule), rule.toString())) {
            List<Document> read = new ArrayList<>();
            ObjectFiles.forEach(
                    StandardCharsets.UTF_8.encode(printed), Budget.forRules(), World.PARSER.schema(), read::add);
            assertThat(read).map(Document::json).as(printed).containsExactly(rule);
        }
    }
}
