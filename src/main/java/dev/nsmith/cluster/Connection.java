package dev.nsmith.cluster;

import dev.nsmith.model.Settings;
import dev.nsmith.util.UserError;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns {@code --kubeconfig} and {@code --context} into a client. */
final class Connection {
    private Connection() {}

    static KubernetesClient open(@Nullable Path kubeconfig, @Nullable String context) {
        if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
            throw new UserError("--kubeconfig " + kubeconfig + ": no such file");
        }
        try {
            Config config = kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toFile());
            requireCluster(config, context);
            // The client's own retries outlast a webhook's time-out and a Lease; our queues retry instead.
            config.setRequestRetryBackoffLimit(0);
            // One dead HTTP/2 connection would hold up every request.
            config.setHttp2Disable(true);
            config.setConnectionTimeout(5_000);
            config.setUserAgent(Settings.NAME);
            return new KubernetesClientBuilder().withConfig(config).build();

        } catch (UserError e) {
            throw e;
        } catch (RuntimeException e) {
            String file = kubeconfig == null ? "the kubeconfig" : "kubeconfig " + kubeconfig;
            throw new UserError("cannot use " + file + ": " + Http.rootCause(e), e);
        }
    }

    /** The client falls back to the current context, and then to a default address, without a word. */
    private static void requireCluster(Config config, @Nullable String context) {
        List<String> contexts =
                config.getContexts().stream().map(NamedContext::getName).toList();
        if (context != null && !contexts.contains(context)) {
            throw new UserError("--context " + context + ": the kubeconfig has no such context; it has " + contexts);
        }
        if (config.getMasterUrl() == null
                || (config.getMasterUrl().startsWith(Config.DEFAULT_MASTER_URL) && contexts.isEmpty())) {
            throw new UserError("no cluster is configured: pass --kubeconfig, or set KUBECONFIG");
        }
    }
}
