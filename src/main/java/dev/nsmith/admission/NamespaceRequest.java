package dev.nsmith.admission;

import dev.nsmith.model.Key;
import dev.nsmith.model.Namespace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A write to a namespace.
 *
 * @param namespace as the request would leave it; for a delete, as it is
 * @param stored null for a create
 */
public record NamespaceRequest(
        Namespace namespace, @Nullable Namespace stored, boolean isDelete, String user) {
    @Nullable
    String storedValue(Key key) {
        return stored == null ? null : stored.get(key);
    }

    boolean edits(Key key) {
        return !Objects.equals(storedValue(key), namespace.get(key));
    }
}
