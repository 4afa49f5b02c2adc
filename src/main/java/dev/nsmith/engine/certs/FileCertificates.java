package dev.nsmith.engine.certs;

import dev.nsmith.engine.Metrics;
import dev.nsmith.kube.config.Pem;
import dev.nsmith.kube.model.UserError;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves {@code tls.crt} and {@code tls.key} from a folder. It polls, as watchers miss a volume's symlink swap. */
public final class FileCertificates extends Certificates {
    private static final Logger LOG = LoggerFactory.getLogger(FileCertificates.class);
    private static final Duration POLL = Duration.ofSeconds(1);

    private final Path folder;
    private List<String> loaded = List.of();
    private String trouble = "";

    private FileCertificates(Path folder, Metrics metrics) {
        super(metrics);
        this.folder = folder;
    }

    /** Throws a {@link UserError} if the folder holds no matching pair. Later on, the last good pair stands. */
    public static Certificates start(Path folder, Metrics metrics) {
        FileCertificates certificates = new FileCertificates(folder, metrics);
        certificates.load();
        certificates.queue.pollEvery(POLL, folder.toString());
        return certificates;
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    void refresh() {
        try {
            load();
            trouble = "";
        } catch (UserError e) {
            if (!trouble.equals(e.getMessage())) {
                trouble = String.valueOf(e.getMessage());
                metrics.failed("certificates");
                LOG.warn("{}; still serving the last good certificate", trouble);
            }
        }
    }

    private void load() {
        List<String> texts = List.of(Pem.read(folder.resolve("tls.crt")), Pem.read(folder.resolve("tls.key")));
        if (!texts.equals(loaded)) {
            try {
                serve(ServingCertificate.parse(texts.get(0), texts.get(1)));
            } catch (GeneralSecurityException e) {
                throw new UserError("tls.crt and tls.key in " + folder + ": " + e.getMessage(), e);
            }
            loaded = texts;
        }
    }
}
