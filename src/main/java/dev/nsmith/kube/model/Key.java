package dev.nsmith.kube.model;

import java.util.List;

/** One label or annotation of a namespace. */
public record Key(Section section, String name) implements Comparable<Key> {
    public enum Section {
        LABEL,
        ANNOTATION;

        /** Unlike {@code values()}, it is not copied for each use. */
        public static final List<Section> ALL = List.of(values());

        public String noun() {
            return this == LABEL ? "label" : "annotation";
        }

        /** The field of {@code metadata} that holds these keys. */
        public String field() {
            return this == LABEL ? "labels" : "annotations";
        }
    }

    public static Key label(String name) {
        return new Key(Section.LABEL, name);
    }

    public static Key annotation(String name) {
        return new Key(Section.ANNOTATION, name);
    }

    public boolean isLabel() {
        return section == Section.LABEL;
    }

    @Override
    public int compareTo(Key other) {
        return section == other.section ? name.compareTo(other.name) : section.compareTo(other.section);
    }

    @Override
    public String toString() {
        return section.noun() + " " + name;
    }
}
