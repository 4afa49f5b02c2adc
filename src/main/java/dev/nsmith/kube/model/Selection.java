package dev.nsmith.kube.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** Which objects of a kind to watch. An empty text does not narrow. */
public record Selection(Kind kind, String namespace, String label, String name) {
    public static Selection all(Kind kind) {
        return new Selection(kind, "", "", "");
    }

    public Selection in(String oneNamespace) {
        return new Selection(kind, oneNamespace, label, name);
    }

    /** Only those that a label selector matches. */
    public Selection labelled(String selector) {
        return new Selection(kind, namespace, selector, name);
    }

    /** RBAC may then be limited to that name. */
    public Selection named(String oneName) {
        return new Selection(kind, namespace, label, oneName);
    }

    /** Labels aside, whether the object is among these. */
    public boolean mayHold(JsonNode object) {
        return Kind.of(object).equals(kind)
                && List.of("", Json.name(object)).contains(name)
                && List.of("", Json.namespace(object)).contains(namespace);
    }

    @Override
    public String toString() {
        return kind + (label.isEmpty() ? "" : "[" + label + "]") + (name.isEmpty() ? "" : "/" + name);
    }
}
