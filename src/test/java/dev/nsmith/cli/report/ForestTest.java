package dev.nsmith.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.core.model.Sketch;
import dev.nsmith.core.model.Tree;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForestTest {
    private static final Style PLAIN = new Style(false);

    @Test
    void drawsTreesByNameAndLeavesOutNamespacesInNone() {
        assertThat(forest("web<corp plain corp* api<corp db<api cdn<web lab*").toText(PLAIN))
                .containsExactly("corp", "├── api", "│   └── db", "└── web", "    └── cdn", "lab");
    }

    @Test
    void marksOrphansAndDrawsEachCycleOnce() {
        assertThat(forest("a<c b<c c<b d<gone e f<e g<g").toText(PLAIN))
                .containsExactly(
                        "b [cycle: parent c]",
                        "└── c [cycle: parent b]",
                        "    └── a [orphan]",
                        "d [orphan: gone is missing]",
                        "e [in no tree]",
                        "└── f [orphan]",
                        "g [cycle: parent g]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"n0*", "n0<n150"})
    void drawsEveryNamespaceOfAnOverlongChainOrCycle(String top) {
        List<String> names = forest(top + " " + Sketch.chain(150)).toJson().findValuesAsText("name");

        assertThat(names).hasSize(151).doesNotHaveDuplicates();
    }

    @Test
    void givesEachNodesStatusInJson() {
        assertThat(forest("a* b<a c<c d e<d").toJson().findValuesAsText("status"))
                .containsExactly("root", "member", "cycle", "outside", "orphan");
    }

    @Test
    void marksATerminatingNamespace() {
        Namespace going = new Namespace("a", "", "", Instant.EPOCH, true, Map.of(Keys.ROLE, "root"));

        assertThat(Forest.below(going, Tree.of(List.of(going)), TreeObjects.NONE)
                        .toText(PLAIN))
                .containsExactly("a [terminating]");
    }

    @Test
    void saysHowToStartWhenThereIsNoTree() {
        assertThat(forest("plain").toText(PLAIN)).singleElement().asString().contains("dana.hns.io/role=root");
    }

    private static Forest forest(String sketch) {
        List<Namespace> namespaces = Sketch.of(sketch);
        return Forest.of(namespaces, Tree.of(namespaces), TreeObjects.NONE);
    }
}
