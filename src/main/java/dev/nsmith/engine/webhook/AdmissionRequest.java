package dev.nsmith.engine.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.core.admission.NamespaceRequest;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.model.Namespace;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The {@code request} of an AdmissionReview.
 *
 * @param deadline by {@link System#nanoTime}, when the answer must be on its way
 * @param overLimit why it was not read to its end, or empty
 */
public record AdmissionRequest(JsonNode request, long deadline, String overLimit) {
    static final String API_VERSION = "admission.k8s.io/v1";
    static final String KIND = "AdmissionReview";

    private static final String RECORD_FIELD = "f:" + Keys.RECORD.name();
    private static final Shape METADATA = Shape.of(
            "name",
            "generateName",
            "uid",
            "resourceVersion",
            "creationTimestamp",
            "deletionTimestamp",
            "labels",
            "annotations");
    private static final Shape OWNERS_OF_RECORD =
            Shape.of(RECORD_FIELD).under("fieldsV1", "f:metadata", "f:annotations");

    /** What {@code /mutate} reads of a review. */
    static final Shape OF_NAMESPACE = review(
            ((Shape) field -> field.equals("managedFields") ? OWNERS_OF_RECORD : METADATA.field(field))
                    .under("metadata"),
            METADATA.under("metadata"));

    /** Both objects, whole. */
    public static final Shape OF_OBJECT = review(Shape.OBJECT, Shape.OBJECT);

    /** For a review that was cut short at a limit, too. It needs no more than its UID to be refused. */
    static AdmissionRequest of(JsonNode review, long deadline, String overLimit) throws BadReview {
        if (!review.path("apiVersion").asText().equals(API_VERSION)
                || !review.path("kind").asText().equals(KIND)) {
            throw BadReview.malformed(
                    overLimit.isEmpty() ? "expected apiVersion " + API_VERSION + " and kind " + KIND : overLimit);
        }
        JsonNode request = review.path("request");
        if (!request.path("uid").isTextual()
                || (overLimit.isEmpty() && !request.path("operation").isTextual())) {
            throw BadReview.malformed(
                    overLimit.isEmpty() ? "request.uid and request.operation are required" : overLimit);
        }
        return new AdmissionRequest(request, deadline, overLimit);
    }

    String uid() {
        return request.path("uid").asText();
    }

    public String namespace() {
        return request.path("namespace").asText("");
    }

    public String kind() {
        return request.path("kind").path("kind").asText();
    }

    public boolean isAbout(Kind kind) {
        return kind().isEmpty() || kind().equals(kind.name());
    }

    public boolean isDryRun() {
        return request.path("dryRun").asBoolean();
    }

    boolean isDelete() {
        return request.path("operation").asText().equals("DELETE");
    }

    String fieldManager() {
        return request.path("options").path("fieldManager").asText();
    }

    public JsonNode object() {
        return request.path("object");
    }

    public JsonNode oldObject() {
        return request.path("oldObject");
    }

    public JsonNode userInfo() {
        return request.path("userInfo");
    }

    public List<String> groups() {
        return Json.stringList(userInfo().path("groups"));
    }

    public Duration timeLeft() {
        return Duration.ofNanos(deadline - System.nanoTime());
    }

    String generateName() {
        return object().path("metadata").path("generateName").asText("");
    }

    NamespaceRequest toRequest() throws BadReview {
        String user = userInfo().path("username").asText();
        return switch (request.path("operation").asText()) {
            case "CREATE" -> create(namespace("object"), user);
            case "UPDATE" -> {
                // The server takes all but the keys from the stored object, whatever the requester wrote, but only
                // after admission.
                Namespace stored = namespace("oldObject");
                yield new NamespaceRequest(stored.withKeys(namespace("object").keys()), stored, false, user)
                        .withGroups(groups());
            }
            case "DELETE" -> {
                Namespace stored = namespace("oldObject");
                yield new NamespaceRequest(stored, stored, true, user);
            }
            default -> throw BadReview.malformed("request.operation must be CREATE, UPDATE or DELETE");
        };
    }

    /** A requester cannot make a new namespace look old, or terminating. */
    private NamespaceRequest create(Namespace sent, String user) {
        JsonNode metadata = object().path("metadata");
        // The server notes a requester's fields before admission, and never a webhook's.
        boolean sentRecord = metadata.path("managedFields").findValue(RECORD_FIELD) != null;
        return new NamespaceRequest(Namespace.named(sent.name(), sent.keys()), null, false, user, groups(), sentRecord);
    }

    private Namespace namespace(String field) throws BadReview {
        JsonNode metadata = request.path(field).path("metadata");
        if (!metadata.isObject()) {
            throw BadReview.malformed("request." + field + ".metadata must be an object");
        }
        for (Key.Section section : Key.Section.ALL) {
            if (metadata.hasNonNull(section.field()) && !isMapOfText(metadata.path(section.field()))) {
                throw BadReview.malformed(
                        "request." + field + ".metadata." + section.field() + " must map strings to strings");
            }
        }
        return Namespace.from(request.path(field));
    }

    private static boolean isMapOfText(JsonNode map) {
        for (JsonNode value : map) {
            if (!value.isTextual()) {
                return false;
            }
        }
        return map.isObject();
    }

    /** The parts of a review that every route reads, with this much of each object. */
    public static Shape review(Shape object, Shape oldObject) {
        Shape kind = Shape.of("kind");
        Shape options = Shape.of("fieldManager");
        Shape request = field -> switch (field) {
            case "uid", "namespace", "operation", "dryRun", "userInfo" -> Shape.ALL;
            case "kind" -> kind;
            case "options" -> options;
            case "object" -> object;
            case "oldObject" -> oldObject;
            default -> null;
        };
        return Shape.of(Map.of("apiVersion", Shape.ALL, "kind", Shape.ALL, "request", request));
    }
}
