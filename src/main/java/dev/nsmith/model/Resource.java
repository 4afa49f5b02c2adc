package dev.nsmith.model;

/** A kind as the API server serves it. */
public record Resource(Kind kind, String plural, boolean namespaced) {
    public static final Resource NAMESPACES = clusterScoped("v1", "Namespace", "namespaces");
    public static final Resource RULES = clusterScoped("nsmith.dev/v1", "NamespaceRule", "namespacerules");

    public static Resource clusterScoped(String apiVersion, String kind, String plural) {
        return new Resource(Kind.of(apiVersion, kind), plural, false);
    }

    public static Resource inNamespace(String apiVersion, String kind, String plural) {
        return new Resource(Kind.of(apiVersion, kind), plural, true);
    }

    /** As RBAC errors and {@code --allow-kind} spell it. */
    @Override
    public String toString() {
        return kind.group().isEmpty() ? plural : plural + "." + kind.group();
    }
}
