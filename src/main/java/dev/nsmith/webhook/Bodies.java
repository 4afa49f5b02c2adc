package dev.nsmith.webhook;

import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.EagerContentHandler;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Reads request bodies so that neither slow nor large ones hold up the usual request, or exhaust the heap. */
final class Bodies {
    interface Endpoint {
        AdmissionResponse answer(AdmissionRequest review) throws BadReview;
    }

    /** An object and its old version may each be 3 MiB, which leaves 1 MiB for the rest of the review. */
    private static final int MAX_BODY = 7 << 20;
    /** Up to this much is gathered before a thread is given to the request, so a slow client ties up none. */
    private static final int SMALL_BODY = 64 << 10;
    /** Up to this much is read before a large body takes its turn. Two versions of the largest namespace fit. */
    private static final int HEAD = 1 << 20;

    /** A large body takes several times its size to parse, so they take turns. No turn ever waits for a client. */
    private final Semaphore parsing = new Semaphore(2, true);
    /** Bounds the memory of bodies that are longer than their head. */
    private final Semaphore reading = new Semaphore(2, true);

    private final Semaphore waitingRoom;

    /** Large bodies may occupy that many threads, and any more get 429. */
    Bodies(int threads) {
        waitingRoom = new Semaphore(threads);
    }

    /** Goes in front of the routes. It does not wait for a body whose declared length is enough to refuse it. */
    static Handler gatherer() {
        return new EagerContentHandler(new EagerContentHandler.RetainedContentLoaderFactory(SMALL_BODY, -1, false) {
            @Override
            public EagerContentHandler.@Nullable ContentLoader newContentLoader(
                    String contentType,
                    String mimeType,
                    Handler next,
                    Request request,
                    Response response,
                    Callback done) {
                return request.getLength() > MAX_BODY
                        ? null
                        : super.newContentLoader(contentType, mimeType, next, request, response, done);
            }
        });
    }

    AdmissionResponse answer(HttpServletRequest request, Endpoint endpoint) throws BadReview, InterruptedException {
        long declared = request.getContentLengthLong();
        if (declared > MAX_BODY) {
            throw BadReview.tooLarge();
        }
        if (declared >= 0 && declared <= SMALL_BODY) {
            return endpoint.answer(AdmissionRequest.parse(read(request, (int) declared)));
        }
        if (!waitingRoom.tryAcquire()) {
            throw BadReview.busy();
        }
        try {
            byte[] head = read(request, HEAD);
            Work whole = () -> {
                byte[] body = readRest(request, head);
                return inTurn(parsing, () -> endpoint.answer(AdmissionRequest.parse(body)));
            };
            return head.length < HEAD ? whole.run() : inTurn(reading, whole);
        } finally {
            waitingRoom.release();
        }
    }

    private interface Work {
        AdmissionResponse run() throws BadReview, InterruptedException;
    }

    private static AdmissionResponse inTurn(Semaphore turns, Work work) throws BadReview, InterruptedException {
        turns.acquire();
        try {
            return work.run();
        } finally {
            turns.release();
        }
    }

    private static byte[] readRest(HttpServletRequest request, byte[] head) throws BadReview {
        byte[] rest = read(request, MAX_BODY + 1 - head.length);
        if (head.length + rest.length > MAX_BODY) {
            throw BadReview.tooLarge();
        }
        return ByteBuffer.allocate(head.length + rest.length)
                .put(head)
                .put(rest)
                .array();
    }

    private static byte[] read(HttpServletRequest request, int atMost) throws BadReview {
        try {
            return request.getInputStream().readNBytes(atMost);
        } catch (IOException e) {
            throw BadReview.malformed("the body did not arrive whole");
        }
    }
}
