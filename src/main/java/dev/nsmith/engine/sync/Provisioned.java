package dev.nsmith.engine.sync;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Input;
import dev.nsmith.core.objects.Mark;
import dev.nsmith.core.objects.ProvisionedObject;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Selection;
import org.jspecify.annotations.Nullable;

/** Our own objects of one kind, by the namespace that they serve. */
record Provisioned(Kind kind) implements Input<ProvisionedObject> {
    @Override
    public Selection selection() {
        return Selection.all(kind).labelled(Mark.KEY);
    }

    @Override
    public @Nullable ProvisionedObject parse(JsonNode object) {
        return ProvisionedObject.from(kind, object);
    }

    @Override
    public String namespaceOf(ProvisionedObject object) {
        return object.mark().namespace();
    }

    /** Every object of one name, whoever made it. Only its namespace is kept. */
    record Namesakes(DesiredObject.Id id) implements Input<String> {
        @Override
        public Selection selection() {
            return Selection.all(id.kind()).named(id.name());
        }

        @Override
        public String parse(JsonNode object) {
            return Json.namespace(object);
        }

        @Override
        public String namespaceOf(String namespace) {
            return namespace;
        }
    }
}
