package dev.nsmith.core.objects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.DesiredObject;
import dev.nsmith.core.model.Fields;
import dev.nsmith.core.model.Secrets;
import dev.nsmith.core.rules.KeysParser;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Text;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that is cached of one of our objects.
 *
 * @param digest of the fields that its mark lists, as they are. Empty if it has lost the mark's label
 * @param looksIntact by its own mark, which is no proof
 * @param inForce false for a quota that limits nothing yet
 * @param origin see {@link DesiredObject#originOf}
 * @param pureVersion the resourceVersion of an intact copy that holds nothing of anyone else's. Otherwise empty
 */
public record ProvisionedObject(
        Mark mark,
        String uid,
        String digest,
        boolean looksIntact,
        boolean terminating,
        boolean inForce,
        String origin,
        String pureVersion) {
    private static final Set<String> IDENTITY = Set.of("apiVersion", "kind", "metadata");
    private static final Set<String> FROM_THE_SERVER =
            Set.of("name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields");

    /** Null if the object is not ours. */
    public static @Nullable ProvisionedObject from(Kind kind, JsonNode object) {
        Mark mark = Mark.on(object);
        if (mark == null) {
            return null;
        }
        JsonNode metadata = object.path("metadata");
        boolean labelled = metadata.path("labels").has(Mark.KEY);
        String digest = labelled ? mark.watched(kind).digest(object) : "";
        boolean asWanted = digest.equals(mark.wanted());
        return new ProvisionedObject(
                mark.bounded(),
                Json.uid(object),
                asWanted ? mark.wanted() : digest,
                asWanted || (labelled && mark.isIntactOn(object)),
                metadata.hasNonNull("deletionTimestamp"),
                !kind.equals(Kind.QUOTA) || isInForce(object),
                Text.shorten(DesiredObject.originOf(object), 63),
                asWanted && mark.hasOrigin() && !mark.adopted() && holdsOnly(mark.fields(), object)
                        ? Json.resourceVersion(object)
                        : "");
    }

    /**
     * For an object that differs from its manifest, where its mark blames the API server: the update whose dry run tells.
     * If that changes nothing, the difference is a default or a normalised value.
     */
    public static Optional<ObjectNode> trial(DesiredObject desired, ObjectNode live) {
        Mark mark = Mark.on(live);
        Fields fields = desired.digest().fields();
        if (mark == null
                || !mark.isIntactOn(live)
                || !mark.wants(desired.manifest())
                || !mark.watched(desired.kind()).cover(fields)) {
            return Optional.empty();
        }
        ObjectNode update = live.deepCopy();
        fields.copy(Secrets.asStored(desired.manifest()), update);
        return Optional.of(update);
    }

    public String name() {
        return mark.name();
    }

    /** Whether its fields are as desired, or as the server stores those. */
    public boolean hasContentOf(DesiredObject desired, StoredForms forms) {
        return forms.includes(desired.digest().digest(), digest);
    }

    boolean satisfies(DesiredObject desired, StoredForms forms) {
        if (desired.isCreateOnly()) {
            return !mark.isTakenBack();
        }
        boolean stillOurs = desired.adopt() || !mark.adopted();
        return stillOurs
                && mark.isFor(desired)
                && hasContentOf(desired, forms)
                && (desired.isPruned() || !mark.replaced().isObject());
    }

    /** The API server enforces a quota's status, and refuses what that has not counted yet. */
    private static boolean isInForce(JsonNode quota) {
        JsonNode hard = quota.at("/spec/hard");
        return hard.isEmpty() || hard.equals(quota.at("/status/hard"));
    }

    private static boolean holdsOnly(Fields ours, JsonNode object) {
        JsonNode metadata = object.path("metadata");
        Set<String> pointers = new HashSet<>(ours.pointers());
        return !object.path("immutable").asBoolean()
                && Json.fieldNames(object).allMatch(field -> IDENTITY.contains(field) || pointers.contains("/" + field))
                && Json.fieldNames(metadata)
                        .allMatch(field -> FROM_THE_SERVER.contains(field) || KeysParser.SECTIONS.contains(field))
                && Key.Section.ALL.stream()
                        .flatMap(section ->
                                Json.fieldNames(metadata.path(section.field())).map(name -> new Key(section, name)))
                        .allMatch(key -> key.name().equals(Mark.KEY) || pointers.contains(Fields.pointerTo(key)));
    }
}
