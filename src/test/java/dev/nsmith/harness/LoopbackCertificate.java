package dev.nsmith.harness;

import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A self-signed certificate for 127.0.0.1. Left to itself, the API server would spend seconds on RSA keys. */
public record LoopbackCertificate(PrivateKey key, X509Certificate certificate) {
    public static LoopbackCertificate generate() {
        return generate("CN=loopback");
    }

    public static LoopbackCertificate generate(String subject) {
        return Io.call(() -> {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair pair = generator.generateKeyPair();
            X500Name name = new X500Name(subject);
            Date from = Date.from(Instant.now().minus(Duration.ofHours(1)));
            Date until = Date.from(Instant.now().plus(Duration.ofDays(30)));
            GeneralNames address = new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1"));
            var signed = new JcaX509v3CertificateBuilder(name, BigInteger.ONE, from, until, name, pair.getPublic())
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                    .addExtension(Extension.subjectAlternativeName, false, address)
                    .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()));
            return new LoopbackCertificate(pair.getPrivate(), new JcaX509CertificateConverter().getCertificate(signed));
        });
    }

    public String certificatePem() {
        return pem("CERTIFICATE", Io.call(certificate::getEncoded));
    }

    public String keyPem() {
        return pem("PRIVATE KEY", key.getEncoded());
    }

    /** As a registration or a kubeconfig holds it. */
    public String caBundle() {
        return Base64.getEncoder().encodeToString(certificatePem().getBytes(StandardCharsets.UTF_8));
    }

    /** Presents this certificate, and trusts only it. */
    public SSLContext sslContext() {
        return Io.call(() -> {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("loopback", key, new char[0], new Certificate[] {certificate});
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, new char[0]);
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        });
    }

    private static String pem(String type, byte[] content) {
        StringWriter text = new StringWriter();
        Io.run(() -> {
            try (PemWriter writer = new PemWriter(text)) {
                writer.writeObject(new PemObject(type, content));
            }
        });
        return text.toString();
    }
}
