package dev.nsmith.kube.model;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which fields of a JSON object to build. A list has the shape of its items. */
public interface Shape {
    Shape ALL = name -> Shape.ALL;

    /** A Kubernetes object without {@code managedFields}, which is often most of it. An update that has none keeps them. */
    Shape OBJECT = name -> name.equals("metadata") ? field -> field.equals("managedFields") ? null : ALL : ALL;

    /** Null to skip the field. */
    @Nullable
    Shape field(String name);

    static Shape of(Map<String, Shape> fields) {
        return fields::get;
    }

    /** These fields, each whole. */
    static Shape of(String... names) {
        return of(Stream.of(names).collect(Collectors.toMap(name -> name, name -> ALL)));
    }

    /** One field after another, down to this shape. */
    default Shape under(String... path) {
        Shape shape = this;
        for (int i = path.length - 1; i >= 0; i--) {
            shape = of(Map.of(path[i], shape));
        }
        return shape;
    }
}
