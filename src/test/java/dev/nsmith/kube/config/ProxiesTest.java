package dev.nsmith.kube.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.Proxy;
import java.util.List;
import java.util.Map;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here connects. */
class ProxiesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            api.corp.test      | *.corp.test,127.0.0.1 | true
            corp.test          | *.corp.test           | false
            corp.test          | .corp.test            | false
            corp.test          | CORP.test             | true
            api.corp.test      | ' other , corp.test ' | true
            notcorp.test       | corp.test             | false
            api.corp.test:6443 | corp.test:6443        | true
            api.corp.test      | corp.test:6443        | false
            api.corp.test      | *                     | true
            api.corp.test      | ',,bad/99,:'          | false
            192.0.2.7          | 192.0.2.0/24          | true
            192.0.2.7          | 192.0.2.128/25        | false
            192.0.2.7          | 192.0.2.7:443         | true
            192.0.2.7          | 2.7                   | false
            [2001:db8::7]      | 2001:db8::/32         | true
            [2001:db8::7]      | [2001:db8:0::7]:443   | true
            [2001:db8::7]      | 0.0.0.0/0             | false
            localhost          | ''                    | true
            127.0.0.9          | ''                    | true
            """)
    void noProxyMeansWhatItDoesToGo(String server, String noProxy, boolean exempt) {
        assertThat(Proxies.isExempt(HttpUrl.get("https://" + server), noProxy)).isEqualTo(exempt);
    }

    @Test
    void socksIsUsedAndWhatCannotBeIsRefusedByNameWithoutItsPassword() {
        assertThat(proxy("socks5://proxy.test").toString()).startsWith("SOCKS").endsWith(":1080");
        assertThat(proxy("proxy.test:3128").toString()).startsWith("HTTP").endsWith(":3128");
        for (String url : List.of("https://u:hunter@proxy.test", "socks5://u:hunter@proxy.test", "http://u:hunter@")) {
            assertThatThrownBy(() -> proxy(url))
                    .hasMessageContaining("HTTPS_PROXY")
                    .hasMessageNotContaining("hunter");
        }
    }

    private static Proxy proxy(String url) {
        OkHttpClient.Builder client = new OkHttpClient.Builder();
        Proxies.configure(client, HttpUrl.get("https://api.corp.test"), "", Map.of("https_proxy", url));
        return client.build().proxy();
    }
}
