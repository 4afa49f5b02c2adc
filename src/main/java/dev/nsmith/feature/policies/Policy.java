package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;

/** What is kept of a Policy object. */
sealed interface Policy permits Root, Replica {
    Ref ref();

    String uid();

    static Policy from(JsonNode object) {
        return Replica.is(object) ? Replica.from(object) : Root.from(object);
    }
}
