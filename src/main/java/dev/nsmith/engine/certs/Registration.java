package dev.nsmith.engine.certs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.kube.config.Pem;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Resource;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A webhook configuration, as far as TLS is concerned: whom the API server dials, and which CAs it trusts. */
record Registration(Resource resource, JsonNode object) {

    Stream<String> hosts() {
        return object.path("webhooks").valueStream().map(entry -> host(entry.path("clientConfig")));
    }

    /** The patch after which every entry trusts these CAs; empty if all do. */
    Optional<JsonNode> patchToTrust(Rollover.Trust trust) {
        JsonNode entries = object.path("webhooks").deepCopy();
        for (JsonNode entry : entries) {
            ObjectNode client = entry.withObjectProperty("clientConfig");
            Set<X509Certificate> trusted = trusted(client);
            Set<X509Certificate> wanted = new LinkedHashSet<>(trust.authorities());
            if (!trust.exclusively()) {
                wanted.addAll(trusted);
            }
            if (!wanted.equals(trusted)) {
                client.put("caBundle", Pem.toBase64(Pem.of(wanted)));
            }
        }
        if (entries.equals(object.path("webhooks"))) {
            return Optional.empty();
        }
        // A merge patch replaces the whole list, so the precondition is what keeps someone else's edit safe.
        ObjectNode patch = Json.object().set("webhooks", entries);
        patch.putObject("metadata").set("resourceVersion", object.at("/metadata/resourceVersion"));
        return Optional.of(patch);
    }

    private static Set<X509Certificate> trusted(JsonNode client) {
        try {
            String bundle = Pem.fromBase64(client.path("caBundle").asText(""));
            return new LinkedHashSet<>(Pem.certificates(bundle));
        } catch (GeneralSecurityException blankOrDamaged) {
            return Set.of();
        }
    }

    private static String host(JsonNode client) {
        JsonNode service = client.path("service");
        if (service.isObject()) {
            return service.path("name").asText() + "."
                    + service.path("namespace").asText() + ".svc";
        }
        // getHost() gives nothing for a name with an underscore, which the API server accepts.
        return Hosts.canonical(
                URI.create(client.path("url").asText()).getAuthority().replaceFirst(":\\d*$", ""));
    }
}
