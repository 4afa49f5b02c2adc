package dev.nsmith.webhook;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nsmith.admission.NamespaceRequest;
import dev.nsmith.model.Key;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Namespace;
import java.io.IOException;

/** The {@code request} of an AdmissionReview. */
record AdmissionRequest(JsonNode request) {
    static final String API_VERSION = "admission.k8s.io/v1";
    static final String KIND = "AdmissionReview";

    /** The token limit bounds the tree's memory; it is room for some ten thousand labels. */
    private static final ObjectMapper READER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(200)
                            .maxTokenCount(200_000)
                            .build())
                    // Label keys are anyone's to choose, and must not pile up in a shared table.
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    static AdmissionRequest parse(byte[] body) throws BadReview {
        JsonNode review;
        try {
            review = READER.readTree(body);
        } catch (IOException e) {
            throw BadReview.malformed(
                    e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.toString());
        }
        if (!review.path("apiVersion").asText().equals(API_VERSION)
                || !review.path("kind").asText().equals(KIND)) {
            throw BadReview.malformed("expected apiVersion " + API_VERSION + " and kind " + KIND);
        }
        JsonNode request = review.path("request");
        if (!request.path("uid").isTextual() || !request.path("operation").isTextual()) {
            throw BadReview.malformed("request.uid and request.operation are required");
        }
        return new AdmissionRequest(request);
    }

    String uid() {
        return request.path("uid").asText();
    }

    boolean isAbout(Kind kind) {
        return request.path("kind").path("kind").asText(kind.name()).equals(kind.name());
    }

    boolean isDryRun() {
        return request.path("dryRun").asBoolean();
    }

    String fieldManager() {
        return request.path("options").path("fieldManager").asText();
    }

    JsonNode object() {
        return request.path("object");
    }

    JsonNode userInfo() {
        return request.path("userInfo");
    }

    NamespaceRequest toRequest() throws BadReview {
        String user = userInfo().path("username").asText();
        return switch (request.path("operation").asText()) {
            case "CREATE" -> new NamespaceRequest(unstored(namespace("object")), null, false, user);
            case "UPDATE" -> new NamespaceRequest(namespace("object"), namespace("oldObject"), false, user);
            case "DELETE" -> new NamespaceRequest(namespace("oldObject"), namespace("oldObject"), true, user);
            default -> throw BadReview.malformed("request.operation must be CREATE, UPDATE or DELETE");
        };
    }

    private Namespace namespace(String field) throws BadReview {
        JsonNode metadata = request.path(field).path("metadata");
        if (!metadata.isObject()) {
            throw BadReview.malformed("request." + field + ".metadata must be an object");
        }
        for (Key.Section section : Key.Section.values()) {
            JsonNode map = metadata.path(section.field());
            if (metadata.hasNonNull(section.field())
                    && !(map.isObject() && map.valueStream().allMatch(JsonNode::isTextual))) {
                throw BadReview.malformed(
                        "request." + field + ".metadata." + section.field() + " must map strings to strings");
            }
        }
        Namespace sent = Namespace.from(request.path(field));
        if (!request.path("oldObject").isObject()) {
            return sent;
        }
        // The server takes these from the stored object, whatever the requester wrote, but only after admission.
        Namespace stored = Namespace.from(request.path("oldObject"));
        return stored.withKeys(sent.keys());
    }

    /** A requester cannot make a new namespace look old, or terminating. */
    private static Namespace unstored(Namespace sent) {
        return Namespace.named(sent.name(), sent.keys());
    }
}
