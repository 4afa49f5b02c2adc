package dev.nsmith.objects;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Trees;
import dev.nsmith.model.DesiredObject;
import dev.nsmith.model.DesiredObject.Upkeep;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Owner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkTest {
    private static final Mark MARK = Mark.of(quota(Upkeep.REPAIR_AND_PRUNE), "shop", false);

    /** Objects in clusters bear this very text, so a change to it needs a new version. */
    @Test
    void versionOneIsStoredAsDocumented() {
        ObjectNode object = marked(MARK);

        assertThat(Trees.labels(object)).containsEntry("nsmith.dev/provisioned", "true");
        assertThat(Trees.parse(Trees.annotations(object).get("nsmith.dev/provisioned")))
                .isEqualTo(Trees.parse("""
                {version: 1, owner: quotas, installation: uid/cluster, namespace: shop, name: tier, prune: true,
                 adopted: false, fields: [/spec/hard/cpu],
                 wanted: 'b8ec5db1e6813cd043f1c86f065eebe9', stored: 'b8ec5db1e6813cd043f1c86f065eebe9'}
                """));
        assertThat(Mark.on(object)).isEqualTo(MARK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"name", "namespace"})
    void aCopyIsNotOurs(String field) {
        ObjectNode object = marked(MARK);
        object.withObjectProperty("metadata").put(field, "other");
        assertThat(Mark.on(object)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{",
                "[]",
                "{\"version\":2,\"namespace\":\"shop\",\"name\":\"tier\"}",
                "{\"version\":1,\"namespace\":\"shop\",\"name\":\"tier\",\"fields\":[\"no pointer\"]}"
            })
    void aGarbledOrLaterMarkIsNone(String text) {
        ObjectNode object = marked(MARK);
        object.withObject("/metadata/annotations").put(Mark.KEY, text);
        assertThat(Mark.on(object)).isNull();
    }

    @Test
    void onlyWhatWeMadeForAPruningRuleIsPruned() {
        assertThat(Mark.of(quota(Upkeep.REPAIR_AND_PRUNE), "shop", true).prune())
                .isFalse();
        assertThat(Mark.of(quota(Upkeep.REPAIR), "shop", false).prune()).isFalse();
        assertThat(Mark.of(quota(Upkeep.CREATE_ONLY), "shop", false))
                .returns(false, Mark::prune)
                .returns(Fields.NONE, Mark::fields);
    }

    @Test
    void theFormThatTheServerStoredIsNoDriftButAnyOtherIs() {
        DesiredObject desired = quota(Upkeep.REPAIR_AND_PRUNE);
        ObjectNode object = marked(MARK);
        object.withObject("/spec/hard").put("cpu", "500m");
        assertThat(ProvisionedObject.from(object).satisfies(desired)).isFalse();

        MARK.storedAs(MARK.fields().digest(object)).putOn(object);
        assertThat(ProvisionedObject.from(object).satisfies(desired)).isTrue();

        object.withObject("/spec/hard").put("cpu", "600m");
        assertThat(ProvisionedObject.from(object).satisfies(desired)).isFalse();
    }

    private static DesiredObject quota(Upkeep upkeep) {
        ObjectNode manifest = DesiredObject.manifest("tier");
        manifest.withObject("/spec/hard").put("cpu", "0.5");
        return new DesiredObject(
                Kind.of("v1", "ResourceQuota"), manifest, new Owner("quotas", "uid/cluster"), upkeep, false);
    }

    private static ObjectNode marked(Mark mark) {
        ObjectNode object = quota(Upkeep.REPAIR).manifest();
        object.withObjectProperty("metadata").put("namespace", "shop");
        mark.putOn(object);
        return object;
    }
}
