package dev.nsmith.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import dev.nsmith.kube.model.Selection;
import java.net.URLEncoder;

/** Where objects are served, relative to the server. An empty namespace means all of them, or none. */
final class ApiPaths {
    private ApiPaths() {}

    static String path(Resource resource, Selection selection) {
        return path(resource, selection.namespace()) + "?" + "labelSelector=" + encode(selection.label())
                + "&fieldSelector=" + encode(selection.name().isEmpty() ? "" : "metadata.name=" + selection.name());
    }

    static String pathOf(Resource resource, JsonNode object) {
        return path(resource, Json.namespace(object), Json.name(object));
    }

    static String prefix(Kind kind) {
        return (kind.group().isEmpty() ? "api/" : "apis/" + encode(kind.group()) + "/") + encode(kind.version());
    }

    static String path(Resource resource, String namespace) {
        return prefix(resource.kind())
                + (namespace.isEmpty() ? "/" : "/namespaces/" + encode(namespace) + "/")
                + resource.plural();
    }

    static String path(Resource resource, String namespace, String name) {
        return path(resource, namespace) + "/" + encode(name);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
