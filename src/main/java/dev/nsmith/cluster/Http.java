package dev.nsmith.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Requests through the client's authenticated transport. Its DSL hides warnings, and reads before it patches. */
record Http(KubernetesClient client, Duration timeout, Runnable fence) {

    record Response(ObjectNode object, List<String> warningHeaders) {}

    Response send(String method, String path, @Nullable JsonNode body) {
        HttpRequest.Builder request = request(path).timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        if (body != null) {
            fence.run();
            request.method(
                    method,
                    method.equals("PATCH") ? "application/merge-patch+json" : "application/json",
                    body.toString());
        }
        HttpResponse<byte[]> response = await(client.getHttpClient().sendAsync(request.build(), byte[].class));
        String text = new String(response.body(), UTF_8);
        if (!response.isSuccessful()) {
            throw refusal(path, response, Json.parse(text));
        }
        return new Response(object(text), response.headers("Warning"));
    }

    /** Opens a response that goes on for long. It fails once the server has been silent for the given time. */
    BufferedReader open(String path, Duration silence) {
        BodyStream body = new BodyStream(silence);
        HttpResponse<AsyncBody> response =
                await(client.getHttpClient().consumeBytes(request(path).build(), body));
        BufferedReader lines = new BufferedReader(new InputStreamReader(body.of(response.body()), UTF_8));
        if (!response.isSuccessful()) {
            throw refusal(path, response, Json.parse(lines.lines().collect(Collectors.joining())));
        }
        return lines;
    }

    static ObjectNode object(String text) {
        try {
            return Json.MAPPER.readValue(text, ObjectNode.class);
        } catch (JsonProcessingException e) {
            throw new ApiException("the API server's answer is not JSON", e);
        }
    }

    private HttpRequest.Builder request(String path) {
        return client.getHttpClient()
                .newHttpRequestBuilder()
                .uri(client.getConfiguration().getMasterUrl() + path);
    }

    private static ApiException refusal(String path, HttpResponse<?> response, JsonNode status) {
        JsonNode details = status.path("details");
        // A 404 can also be about something that the request only refers to, such as a role.
        String missing = "/" + details.path("kind").asText() + "/"
                + Cluster.encode(details.path("name").asText());
        // Someone's webhook may refuse with 409 for good, but names no object as the server does.
        boolean stale = (response.code() == 409 && details.has("kind"))
                || (response.code() == 404 && path.contains(missing))
                || details.findValuesAsText("reason").contains("NamespaceTerminating");
        long seconds = Math.max(
                0, Json.parse(String.valueOf(response.header("Retry-After"))).asInt());
        return new ApiException(
                response.code(),
                status.path("message").asText("HTTP " + response.code()),
                stale,
                Duration.ofSeconds(seconds),
                details.path("causes"));
    }

    private <T> T await(CompletableFuture<T> response) {
        try {
            return response.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ApiException("interrupted", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new ApiException("cannot reach the API server at " + client.getMasterUrl() + ": " + rootCause(e), e);
        } finally {
            response.cancel(true);
        }
    }

    /** The JDK's client gives no message for a refused connection or a time-out. */
    static String rootCause(Throwable error) {
        return Text.rootCause(error, error instanceof TimeoutException ? "no answer in time" : "no connection");
    }
}
