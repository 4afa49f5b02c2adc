package dev.nsmith.kube;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.kube.model.Json;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** A request that the API server refused, or that did not reach it. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int NO_ANSWER = 0;

    private final int code;
    private final boolean stale;
    private final Duration retryAfter;
    private final transient JsonNode status;
    private boolean afterWrites;

    public ApiException(int code, String message) {
        this(code, message, code == 409, Duration.ZERO, Json.object());
    }

    ApiException(int code, String message, boolean stale, Duration retryAfter, JsonNode status) {
        super(message);
        this.code = code;
        this.stale = stale;
        this.retryAfter = retryAfter;
        this.status = status;
    }

    ApiException(String message, Throwable cause) {
        this(NO_ANSWER, message);
        initCause(cause);
    }

    /** For a write that is put off because a cache was found to be behind, which the server would call a conflict. */
    public static ApiException stale(String message) {
        return new ApiException(409, message);
    }

    /** The request's result, or empty for a 404. */
    public static <T> Optional<T> unlessNotFound(Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (ApiException e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** This refusal, of a request whose preparation has written already. The note, first so that no cut loses it, says what became of that. */
    public ApiException afterWrites(String note) {
        ApiException noted = new ApiException(code, note + ": " + getMessage(), stale, retryAfter, status);
        noted.afterWrites = true;
        return noted;
    }

    public boolean isAfterWrites() {
        return afterWrites;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    public int code() {
        return code;
    }

    /** The {@code reason} of the server's Status, such as {@code Conflict}. Empty if there is none. */
    public String reason() {
        return status.path("reason").asText("");
    }

    /** The {@code details.causes} of the server's Status. */
    public JsonNode causes() {
        return status.at("/details/causes");
    }

    public boolean isAlreadyExists() {
        return reason().equals("AlreadyExists");
    }

    public boolean isForbidden() {
        return code == 403;
    }

    public boolean isNotFound() {
        return code == 404;
    }

    /** A failed precondition, an object that already exists, or one that went meanwhile, alone or with its namespace. */
    public boolean isStale() {
        return stale;
    }

    /** Whether the same request may well succeed in a moment. */
    public boolean isTransient() {
        return code == NO_ANSWER || isStale() || code == 429 || code >= 500;
    }

    /** How long flow control, a cache that is still cold, or a server that starts or stops asks us to wait. Otherwise zero. */
    Duration retryAfter() {
        return code == 429 || code >= 500 ? retryAfter : Duration.ZERO;
    }
}
