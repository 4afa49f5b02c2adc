package dev.nsmith.cli;

import dev.nsmith.cli.install.Installation;
import dev.nsmith.cli.install.Manifests;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "manifests",
        description = "Print the installation, with permissions for the chosen features and no more. Needs no cluster.",
        footer = "  nsmith manifests --image registry.example.com/nsmith:0.3.0 --allow-bind admin > nsmith.yaml")
final class ManifestsCommand implements Callable<Integer> {
    enum FailurePolicy {
        Ignore,
        Fail
    }

    @Option(names = "--image", paramLabel = "IMAGE", description = "The image that you built and pushed.")
    private @Nullable String image;

    @Option(
            names = "--failure-policy",
            paramLabel = "POLICY",
            description =
                    "For administrators and controllers while nsmith is down: Ignore admits (default), Fail refuses.")
    private FailurePolicy failurePolicy = FailurePolicy.Ignore;

    @Option(
            names = "--fail-open-user",
            paramLabel = "USER",
            split = ",",
            description = "Trust this user as an administrator while nsmith is down. Repeatable.")
    private List<String> failOpenUsers = new ArrayList<>();

    @Option(
            names = "--allow-kind",
            paramLabel = "RESOURCE.GROUP",
            split = ",",
            description = "Let rules create objects of this kind too. Repeatable.")
    private List<String> allowedKinds = new ArrayList<>();

    @Option(
            names = "--allow-bind",
            paramLabel = "CLUSTERROLE",
            split = ",",
            description = "Let rules create RoleBindings to this ClusterRole. Repeatable.")
    private List<String> bindableRoles = new ArrayList<>();

    @Option(
            names = "--allow-secret",
            paramLabel = "NAME",
            split = ",",
            description = "Let rules copy and create Secrets of this name, and no others. Repeatable.")
    private List<String> allowedSecrets = new ArrayList<>();

    @Option(
            names = "--allow-roles",
            description = "Let rules copy Roles and bindings to them. This is close to cluster-admin.")
    private boolean allowRoles;

    @Option(
            names = "--allow-delete-children",
            description = "Let nsmith delete the namespace of a ChildNamespace that asks for it, and no other.")
    private boolean allowDeleteChildren;

    @Option(
            names = "--webhook-url",
            paramLabel = "URL",
            description = "Register this base URL and leave out the Deployment, to run serve outside the cluster.")
    private @Nullable String webhookUrl;

    @Mixin
    private SharedFlags shared = new SharedFlags();

    @Override
    public Integer call() {
        if (!shared.rulePaths().isEmpty()) {
            throw new UserError(
                    "--rules: kubectl cannot apply rules together with their CRD. Install first, then run:\n"
                            + "  nsmith check --rules PATH -o yaml | kubectl apply -f -");
        }
        Installation installation = new Installation(
                shared.settings(),
                image,
                failurePolicy == FailurePolicy.Fail,
                stripped(failOpenUsers),
                stripped(allowedKinds),
                stripped(bindableRoles),
                stripped(allowedSecrets),
                allowRoles,
                allowDeleteChildren,
                shared.rancherFlags(),
                webhookUrl);
        shared.printYaml(Manifests.of(installation));
        return Nsmith.DONE;
    }

    private static List<String> stripped(List<String> values) {
        return values.stream().map(String::strip).toList();
    }
}
