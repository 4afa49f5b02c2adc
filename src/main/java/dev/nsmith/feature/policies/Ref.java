package dev.nsmith.feature.policies;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import java.util.Comparator;
import java.util.Optional;

/** Where an object is. */
record Ref(String namespace, String name) implements Comparable<Ref> {
    private static final Comparator<Ref> ORDER =
            Comparator.comparing(Ref::namespace).thenComparing(Ref::name);

    static Ref of(JsonNode object) {
        return new Ref(Json.namespace(object), Json.name(object));
    }

    Ref sibling(String otherName) {
        return new Ref(namespace, otherName);
    }

    String replicaName() {
        return namespace + "." + name;
    }

    /** Where this root's replica for the cluster belongs. */
    Ref replicaIn(String cluster) {
        return new Ref(cluster, replicaName());
    }

    /** The root whose replica belongs here. A namespace's name has no dot, so the first one divides. */
    Optional<Ref> root() {
        int dot = name.indexOf('.');
        return dot < 0 ? Optional.empty() : Optional.of(new Ref(name.substring(0, dot), name.substring(dot + 1)));
    }

    @Override
    public int compareTo(Ref other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
