package dev.nsmith.kube.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nsmith.kube.model.UserError;
import io.fabric8.kubernetes.client.utils.IpAddressMatcher;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import okhttp3.Credentials;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/** Chooses the proxy for one server as Go does, and so as kubectl does. */
final class Proxies {
    private static final Pattern ADDRESS =
            Pattern.compile("(?:(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)(?:\\.(?!$)|$)){4}|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*");
    private static final Pattern WITH_PORT = Pattern.compile("\\[(.*)](?::(\\d+))?|([^:]*):(\\d+)");
    private static final Pattern URL = Pattern.compile("(?:(\\w+)://)?(.*)");

    private Proxies() {}

    static void configure(
            OkHttpClient.Builder client, HttpUrl server, String proxyUrl, Map<String, String> environment) {
        String variable = server.isHttps() ? "HTTPS_PROXY" : "HTTP_PROXY";
        if (!proxyUrl.isEmpty()) {
            use(client, "proxy-url", proxyUrl);
        } else if (read(environment, variable).isEmpty() || isExempt(server, read(environment, "NO_PROXY"))) {
            client.proxy(Proxy.NO_PROXY);
        } else {
            use(client, variable, read(environment, variable));
        }
    }

    static boolean isExempt(HttpUrl server, String noProxy) {
        return server.host().equals("localhost")
                || address(server.host()).filter(InetAddress::isLoopbackAddress).isPresent()
                || Stream.of(noProxy.toLowerCase(Locale.ROOT).split(",", -1))
                        .map(String::strip)
                        .anyMatch(entry -> covers(entry, server));
    }

    private static String read(Map<String, String> environment, String name) {
        String upper = environment.getOrDefault(name, "");
        return upper.isEmpty() ? environment.getOrDefault(name.toLowerCase(Locale.ROOT), "") : upper;
    }

    /** No message quotes the URL, which may hold a password. */
    private static void use(OkHttpClient.Builder client, String source, String text) {
        Matcher parts = URL.matcher(text.strip());
        HttpUrl url = parts.matches() ? HttpUrl.parse("http://" + parts.group(2)) : null;
        if (url == null) {
            throw new UserError(source + " is not a URL; write it like http://proxy.example.com:3128");
        }
        String scheme = Objects.toString(parts.group(1), "http").toLowerCase(Locale.ROOT);
        boolean socks = scheme.matches("socks5h?");
        if (socks ? !url.username().isEmpty() : !scheme.equals("http")) {
            throw new UserError(source + ": nsmith cannot use " + scheme + "://" + (socks ? " with a user" : "")
                    + "; give an http:// proxy, or a socks5:// one that needs no password");
        }
        int port = socks && !text.matches(".*:\\d+/?") ? 1080 : url.port();
        client.proxy(new Proxy(
                socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP, InetSocketAddress.createUnresolved(url.host(), port)));
        if (!url.username().isEmpty()) {
            String basic = Credentials.basic(url.username(), url.password(), UTF_8);
            client.proxyAuthenticator((route, challenge) -> challenge.request().header("Proxy-Authorization") != null
                    ? null
                    : challenge
                            .request()
                            .newBuilder()
                            .header("Proxy-Authorization", basic)
                            .build());
        }
    }

    private static boolean covers(String entry, HttpUrl server) {
        Optional<InetAddress> target = address(server.host());
        if (entry.matches("[^/]+/\\d{1,3}")) {
            String[] range = entry.split("/", -1);
            // Both must be addresses, since fabric8's matcher would look up a name.
            return target.isPresent()
                    && address(range[0]).isPresent()
                    && Integer.parseInt(range[1]) <= 8 * target.get().getAddress().length
                    && new IpAddressMatcher(entry).matches(server.host());
        }
        Matcher parts = WITH_PORT.matcher(entry);
        String host = entry;
        if (parts.matches()) {
            int group = parts.group(1) == null ? 3 : 1;
            host = parts.group(group);
            if (parts.group(group + 1) != null && !parts.group(group + 1).equals(String.valueOf(server.port()))) {
                return false;
            }
        }
        if (entry.equals("*") || target.isPresent()) {
            return entry.equals("*") || address(host).equals(target);
        }
        // With a dot in front, it covers only the names below it.
        String domain = host.startsWith("*.") ? host.substring(1) : host;
        return !domain.isEmpty()
                && (server.host().equals(domain)
                        || server.host().endsWith(domain.startsWith(".") ? domain : "." + domain));
    }

    /** Empty for a name, which is never looked up. */
    private static Optional<InetAddress> address(String text) {
        try {
            return ADDRESS.matcher(text).matches() ? Optional.of(InetAddress.getByName(text)) : Optional.empty();
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }
}
