package dev.nsmith;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Lowest first. A package may use itself and those in the rows above it. */
    private static final List<String> LAYERS = List.of(
            "util metrics",
            "model",
            "rules managed hierarchy rancher",
            "plan",
            "objects admission",
            "tls",
            "kubeconfig",
            "cluster",
            "controller",
            "source caches certs install provision policies",
            "reconcile webhook",
            "report",
            "batch hnc",
            "cli");

    private static final String PURE = "util model rules managed hierarchy rancher plan objects admission";

    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.nsmith");

    @Test
    void dependenciesPointOneWay() {
        classes()
                .should()
                .resideInAnyPackage(packages(String.join(" ", LAYERS)))
                .check(SOURCE);
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            for (String name : LAYERS.get(i).split(" ", -1)) {
                String barred =
                        String.join(" ", LAYERS.subList(i, LAYERS.size())).replaceFirst("\\b" + name + " ", "");
                noClasses()
                        .that()
                        .resideInAnyPackage(packages(name))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(packages(barred))
                        .check(SOURCE);
            }
        }
        slices().matching("dev.nsmith.(*)").should().beFreeOfCycles().check(SOURCE);
    }

    @Test
    void thePlannerAndAllThatItUsesHaveNoInputOutputOrClock() {
        noClasses()
                .that()
                .resideInAnyPackage(packages(PURE))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.net..", "java.nio.file..", "org.slf4j..", "dev.nsmith.metrics")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, System.class, Thread.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    @Test
    void thePolicyDecisionKnowsNoCluster() {
        noClasses()
                .that()
                .haveNameMatching("dev\\.nsmith\\.policies\\.(Placing|Blueprint|RootStatus)(\\$.*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.nsmith.cluster")
                .check(SOURCE);
    }

    @Test
    void noTwoTopLevelTypesShareAName() {
        assertThat(SOURCE.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    @Test
    void eachLibraryStaysInItsPackages() {
        confine("kubeconfig model", "io.fabric8..");
        confine("kubeconfig", "io.fabric8.kubernetes.client..");
        confine("kubeconfig cluster", "okhttp3..");
        confine("webhook", "io.javalin..", "org.eclipse.jetty..", "com.github.fge..");
        confine("certs tls", "org.bouncycastle..");
        confine("metrics", "io.prometheus..");
        confine("cli", "picocli..");
    }

    private static void confine(String name, String... libraries) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(name))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(libraries)
                .check(SOURCE);
    }

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" ")).map(name -> "dev.nsmith." + name).toArray(String[]::new);
    }
}
