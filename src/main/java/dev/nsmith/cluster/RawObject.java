package dev.nsmith.cluster;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.nsmith.util.Json;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;

/**
 * Carries an object's JSON tree through an informer. The client's typed models would drop what they do not know,
 * end the informer on one object that does not fit, and load a thousand classes.
 */
@SuppressWarnings("serial") // Never serialised.
final class RawObject extends GenericKubernetesResource {
    private final JsonNode json;

    private RawObject(JsonNode json, String name, String namespace, String resourceVersion) {
        this.json = json;
        ObjectMeta metadata = new ObjectMeta();
        metadata.setName(name);
        metadata.setNamespace(namespace);
        metadata.setResourceVersion(resourceVersion);
        setMetadata(metadata);
    }

    static RawObject of(JsonNode json) {
        JsonNode metadata = json.path("metadata");
        return new RawObject(
                json,
                metadata.path("name").asText(),
                metadata.path("namespace").asText(),
                metadata.path("resourceVersion").asText());
    }

    /** Just enough for an informer to notice that the object is gone after a new list. */
    static RawObject placeholder(String key) {
        return new RawObject(MissingNode.getInstance(), key, "", "");
    }

    JsonNode json() {
        return json;
    }

    static final class Serialization extends KubernetesSerialization {
        Serialization() {
            super(new ObjectMapper().registerModule(rawObjects()), false);
        }

        @Override
        public <T> T unmarshal(String text, Class<T> type) {
            if (type != WatchEvent.class) {
                return super.unmarshal(text, type);
            }
            JsonNode event = Json.parse(text);
            JsonNode object = event.path("object");
            String action = event.path("type").asText();
            return type.cast(
                    new WatchEvent(action.equals("ERROR") ? convertValue(object, Status.class) : of(object), action));
        }

        private static SimpleModule rawObjects() {
            return new SimpleModule().addDeserializer(GenericKubernetesResource.class, new JsonDeserializer<>() {
                @Override
                public GenericKubernetesResource deserialize(JsonParser parser, DeserializationContext context)
                        throws IOException {
                    return of(context.readTree(parser));
                }
            });
        }
    }
}
