package dev.nsmith.cluster;

/** A request that the API server refused, or that did not reach it. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int NO_ANSWER = 0;

    private final int code;

    public ApiException(int code, String message) {
        super(message);
        this.code = code;
    }

    ApiException(String message, Throwable cause) {
        super(message, cause);
        this.code = NO_ANSWER;
    }

    /** For a write that is put off because a cache was found to be behind, which the server would call a conflict. */
    public static ApiException stale(String message) {
        return new ApiException(409, message);
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    public boolean isForbidden() {
        return code == 403;
    }

    public boolean isNotFound() {
        return code == 404;
    }

    /** A failed precondition, or an object that already exists. */
    public boolean isConflict() {
        return code == 409;
    }

    /** Whether the same request may well succeed in a moment. */
    public boolean isTransient() {
        return code == NO_ANSWER || code == 409 || code == 429 || code >= 500;
    }
}
