package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.Resource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the cluster serves each kind. */
public record Discovery(Cluster cluster) {
    /** How the cluster serves a kind now; empty if it does not. */
    public Optional<Resource> find(Kind kind) {
        return served(kind.group(), kind.version())
                .filter(resource -> resource.kind().name().equals(kind.name()))
                .findFirst();
    }

    public Optional<Resource> find(String group, String plural) {
        return served(group, Kind.SERVED)
                .filter(resource -> resource.plural().equals(plural))
                .findFirst();
    }

    /** Every object of a kind whose CRD may not be installed. */
    public <T> List<T> listIfServed(Kind kind, Function<JsonNode, @Nullable T> parser) {
        return find(kind)
                .map(resource -> cluster.list(resource, "", "", parser))
                .orElse(List.of());
    }

    /** 34 for Kubernetes 1.34. Managed clusters write it as 34+. */
    public int minorVersion() {
        String minor = cluster.send("GET", "version", null).path("minor").asText();
        return Integer.parseInt(minor.replaceAll("\\D", ""));
    }

    /** The UID of a kind's CRD. Empty if that is gone or going. */
    public Optional<String> definitionUid(Resource resource) {
        return cluster.get(Resource.DEFINITIONS, "", resource.toString())
                .filter(definition -> !definition.path("metadata").hasNonNull("deletionTimestamp"))
                .map(Json::uid);
    }

    private Stream<Resource> served(String group, String version) {
        List<String> versions = version.equals(Kind.SERVED) ? versionsOf(group) : List.of(version);
        return versions.stream()
                .flatMap(each -> cluster.find(ApiPaths.prefix(new Kind(group, each, ""))).stream()
                        .flatMap(list -> list.path("resources").valueStream())
                        .filter(served -> !served.path("name").asText().contains("/"))
                        .map(served -> new Resource(
                                new Kind(group, each, served.path("kind").asText()),
                                served.path("name").asText(),
                                served.path("namespaced").asBoolean())));
    }

    /** The server lists the version that it prefers first. */
    private List<String> versionsOf(String group) {
        return group.isEmpty()
                ? List.of("v1")
                : cluster.find("apis/" + ApiPaths.encode(group)).stream()
                        .flatMap(found -> found.path("versions").valueStream())
                        .map(version -> version.path("version").asText())
                        .toList();
    }
}
