package dev.nsmith.objects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.model.DesiredObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is cached of one of our objects.
 *
 * @param intact whether its label and the fields that we set are as we left them
 */
public record ProvisionedObject(Mark mark, String uid, boolean intact) {
    /** Null if the object is not ours. */
    public static @Nullable ProvisionedObject from(JsonNode object) {
        Mark mark = Mark.on(object);
        if (mark == null) {
            return null;
        }
        JsonNode metadata = object.path("metadata");
        boolean intact = metadata.path("labels").has(Mark.KEY)
                && List.of(mark.wanted(), mark.stored()).contains(mark.fields().digest(object));
        return new ProvisionedObject(mark, metadata.path("uid").asText(), intact);
    }

    boolean satisfies(DesiredObject desired) {
        if (desired.isCreateOnly()) {
            return !mark.prune();
        }
        boolean stillOurs = desired.adopt() || !mark.adopted();
        return intact
                && stillOurs
                && mark.equals(
                        Mark.of(desired, mark.namespace(), mark.adopted()).storedAs(mark.stored()));
    }
}
