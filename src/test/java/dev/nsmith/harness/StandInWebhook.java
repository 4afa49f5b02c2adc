package dev.nsmith.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * Someone else's webhook on creates and updates of namespaces, or of the core resources given. It is registered from its construction until it is
 * closed. The API server calls mutating webhooks in the order of their names, and ours is {@code nsmith}.
 */
public final class StandInWebhook implements AutoCloseable {
    private static final String PROBE = "stand-in-probe";

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Api api;
    private final String name;
    private final Function<JsonNode, ObjectNode> judge;
    private final HttpsServer server;
    private final String registration;

    private StandInWebhook(Api api, String kind, String name, String resources, Function<JsonNode, ObjectNode> judge) {
        this.api = api;
        this.name = name;
        this.judge = judge;
        LoopbackCertificate certificate = LoopbackCertificate.generate();
        // Without it every answer waits 40 ms for a delayed acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        int port = Ports.reserve();
        server = Io.call(() -> HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0));
        server.setHttpsConfigurator(new HttpsConfigurator(certificate.sslContext()));
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
        registration = api.pathOf(api.apply("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: %s
                metadata: {name: %s}
                webhooks:
                - name: stand-in.example.com
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  timeoutSeconds: 30
                  clientConfig: {url: "https://127.0.0.1:%d/", caBundle: "%s"}
                  rules:
                  - {apiGroups: [""], apiVersions: [v1], resources: [%s], operations: [CREATE, UPDATE]}
                """.formatted(kind, name, port, certificate.caBundle(), resources))
                .body());
        Io.waitFor("the API server to call " + name, this::isCalled);
    }

    /** The judge gets the review's {@code request}, and returns {@link #allow}, {@link #deny} or {@link #patch}. */
    public static StandInWebhook mutating(Api api, String name, Function<JsonNode, ObjectNode> judge) {
        return new StandInWebhook(api, "MutatingWebhookConfiguration", name, "namespaces", judge);
    }

    public static StandInWebhook validating(Api api, String name, Function<JsonNode, ObjectNode> judge) {
        return new StandInWebhook(api, "ValidatingWebhookConfiguration", name, "namespaces", judge);
    }

    /** On one core resource, such as {@code configmaps}. Requests about namespaces pass. */
    public static StandInWebhook validating(
            Api api, String name, String resource, Function<JsonNode, ObjectNode> judge) {
        return new StandInWebhook(
                api,
                "ValidatingWebhookConfiguration",
                name,
                "namespaces, " + resource,
                request -> request.at("/resource/resource").asText().equals(resource) ? judge.apply(request) : allow());
    }

    /** A refusal that is not taken for one of RBAC's. */
    public static ObjectNode reject(String message) {
        return allow().put("allowed", false).set("status", Trees.of(Map.of("code", 400, "message", message)));
    }

    public static ObjectNode allow() {
        return Trees.JSON.createObjectNode().put("allowed", true);
    }

    public static ObjectNode deny(String message) {
        return allow().put("allowed", false).set("status", Trees.of(Map.of("code", 403, "message", message)));
    }

    /** Allows the request with a JSON Patch, given in YAML or JSON. */
    public static ObjectNode patch(String operations) {
        byte[] patch = Trees.parse(operations).toString().getBytes(StandardCharsets.UTF_8);
        return allow().put("patchType", "JSONPatch").put("patch", patch);
    }

    @Override
    public void close() {
        api.delete(registration);
        Io.waitFor("the API server to forget " + name, () -> !isCalled());
        server.stop(0);
        threads.shutdownNow();
    }

    private boolean isCalled() {
        return api.dryRun().attempt().createNamespace(PROBE).warnings().contains(name);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode request = Trees.JSON.readTree(exchange.getRequestBody()).path("request");
            ObjectNode response = switch (request.path("name").asText()) {
                case PROBE -> allow().set("warnings", Trees.of(new String[] {name}));
                case LocalCluster.PROBE -> allow();
                default -> judge.apply(request);
            };
            response.set("uid", request.path("uid"));
            byte[] review = Trees.JSON.writeValueAsBytes(
                    Map.of("apiVersion", "admission.k8s.io/v1", "kind", "AdmissionReview", "response", response));
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, review.length);
            exchange.getResponseBody().write(review);
        }
    }
}
