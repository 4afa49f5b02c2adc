package dev.nsmith.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nsmith.admission.Lookups;
import dev.nsmith.certs.ServingCertificate;
import dev.nsmith.hierarchy.Tree;
import dev.nsmith.metrics.Metrics;
import dev.nsmith.model.Feature;
import dev.nsmith.model.Namespace;
import dev.nsmith.model.Settings;
import dev.nsmith.plan.Change;
import dev.nsmith.plan.Facts;
import dev.nsmith.rancher.Rancher;
import dev.nsmith.rules.Rule;
import dev.nsmith.rules.RuleParser;
import dev.nsmith.rules.RuleSet;
import dev.nsmith.util.Json;
import dev.nsmith.util.Text;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jetty.http.HttpTester;

/**
 * Namespace creates are rare, so real traffic would never get the request path compiled. This sends sample reviews
 * through a second port on loopback, with its own rules and metrics, so that nothing real notices.
 */
public final class WarmUp {
    /** Few, because the API server drops idle connections, so that a rare request begins with a handshake. */
    private static final int REQUESTS_PER_CONNECTION = 40;

    private WarmUp() {}

    /** Sends each sample at least once, and goes on for the given time. */
    public static void run(HttpServer http, ServingCertificate certificate, Duration time) {
        JsonNode samples = Json.resource(WarmUp.class, "warm-up.json");
        Facts facts = facts(samples);
        List<byte[]> requests =
                samples.path("reviews").valueStream().map(WarmUp::request).toList();
        Mutator mutator = new Mutator(
                () -> facts,
                () -> true,
                (user, left) -> Lookups.UNRESTRICTED,
                (request, verdict) -> Text.printable(Change.summary(verdict.changes())));
        InetSocketAddress loopback =
                new InetSocketAddress(InetAddress.getLoopbackAddress().getHostAddress(), 0);
        long end = System.nanoTime() + time.toNanos();
        try (WebhookServer server =
                new WebhookServer(http, loopback, certificate, null, mutator, null, new Metrics())) {
            do {
                // A new context has no session to resume, just like the API server.
                SSLContext tls = trusting(certificate);
                try (SSLSocket socket =
                        (SSLSocket) tls.getSocketFactory().createSocket(loopback.getAddress(), server.port())) {
                    socket.setSoTimeout(30_000);
                    socket.setTcpNoDelay(true);
                    InputStream in = socket.getInputStream();
                    for (int i = 0;
                            i < requests.size() || (i < REQUESTS_PER_CONNECTION && System.nanoTime() < end);
                            i++) {
                        socket.getOutputStream().write(requests.get(i % requests.size()));
                        skipResponse(in);
                    }
                }
            } while (System.nanoTime() < end);
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("the warm-up failed", e);
        }
    }

    private static Facts facts(JsonNode samples) {
        List<Rule> rules = samples.path("rules")
                .valueStream()
                .map(rule -> requireNonNull(RuleParser.parse(rule).rule()))
                .toList();
        return new Facts(
                Settings.of("nsmith-system", EnumSet.of(Feature.HIERARCHY), List.of()),
                "sample/cluster",
                new RuleSet(rules, Map.of()),
                Tree.of(samples.path("namespaces")
                        .valueStream()
                        .map(Namespace::from)
                        .toList()),
                new Rancher(List.of(), Map.of(), name -> null, false),
                Instant.now());
    }

    /** With the headers that the API server sends. An HTTP client would spend the time compiling itself instead. */
    private static byte[] request(JsonNode review) {
        String body = review.toString();
        return ("POST /mutate?timeout=5s HTTP/1.1\r\nHost: nsmith.nsmith-system.svc:443\r\nUser-Agent: kube-apiserver-admission\r\n"
                        + "Content-Length: " + body.getBytes(UTF_8).length + "\r\nAccept: application/json, */*\r\n"
                        + "Content-Type: application/json\r\nAccept-Encoding: gzip\r\n\r\n" + body)
                .getBytes(UTF_8);
    }

    private static void skipResponse(InputStream in) throws IOException {
        HttpTester.Response response = HttpTester.parseResponse(in);
        if (response == null || response.getStatus() != 200) {
            throw new IOException("a sample was answered with " + response);
        }
    }

    /** A key store that serves as a trust store vouches for its own certificate. */
    private static SSLContext trusting(ServingCertificate certificate) throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(certificate.keyStore());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
