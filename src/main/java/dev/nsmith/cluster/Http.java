package dev.nsmith.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One request through the client's authenticated transport. The client's DSL hides warnings and reads before it patches. */
record Http(KubernetesClient client, Duration timeout) {
    static final String JSON = "application/json";

    record Response(String body, List<String> warningHeaders) {
        ObjectNode object() {
            try {
                return Json.MAPPER.readValue(body, ObjectNode.class);
            } catch (JsonProcessingException e) {
                throw new ApiException("the API server's answer is not JSON", e);
            }
        }
    }

    Response send(String method, String path, String contentType, @Nullable JsonNode body) {
        HttpRequest.Builder request = client.getHttpClient()
                .newHttpRequestBuilder()
                .uri(client.getConfiguration().getMasterUrl() + path)
                .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
        if (body != null) {
            request.method(method, contentType, body.toString());
        }
        HttpResponse<byte[]> response = await(client.getHttpClient().sendAsync(request.build(), byte[].class));
        String text = new String(response.body(), UTF_8);
        if (!response.isSuccessful()) {
            JsonNode status = Json.parse(text);
            throw new ApiException(response.code(), status.path("message").asText("HTTP " + response.code()));
        }
        return new Response(text, response.headers("Warning"));
    }

    private HttpResponse<byte[]> await(CompletableFuture<HttpResponse<byte[]>> response) {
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
