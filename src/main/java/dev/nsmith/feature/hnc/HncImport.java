package dev.nsmith.feature.hnc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.core.model.Keys;
import dev.nsmith.core.plan.Settings;
import dev.nsmith.core.rules.RuleParser;
import dev.nsmith.kube.Cluster;
import dev.nsmith.kube.model.Json;
import dev.nsmith.kube.model.Key;
import dev.nsmith.kube.model.Kind;
import dev.nsmith.kube.model.UserError;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What replaces HNC in one cluster.
 *
 * @param manifests of nsmith's own kinds only, in an order in which they can be applied
 * @param additions in an order in which they can be made
 * @param warnings what could let an object go where HNC did not put it
 * @param advice the steps of the move, and whatever differs afterwards
 */
public record HncImport(
        List<JsonNode> manifests, List<Addition> additions, List<String> warnings, List<String> advice) {
    /** Lets the TreeQuotas be applied ahead of the rest. */
    private static final String EARLY = "nsmith.dev/imported";

    private static final String BUDGETS = """
            kubectl apply --server-side -f hnc.yaml -l nsmith.dev/imported=quota
            kubectl wait treequotas --all -A --for=condition=Ready --timeout=5m
            """;

    private static final String APPLY = """
            kubectl apply --server-side -f hnc.yaml
            kubectl wait namespacerules hnc-managed-keys hnc-propagation hnc-subnamespaces --for=condition=Ready --timeout=5m
            """;

    /** Its webhooks fail closed, and while it runs, deleting an anchor deletes a namespace. */
    private static final String STOP = """
        kubectl delete validatingwebhookconfiguration hnc-validating-webhook-configuration --ignore-not-found
        kubectl delete mutatingwebhookconfiguration hnc-mutating-webhook-configuration --ignore-not-found
        kubectl delete apiservice v1alpha2.resources.hnc.x-k8s.io --ignore-not-found
        kubectl delete deployments -n %s %s --cascade=foreground --ignore-not-found
        """;

    private static final String REMOVE = """
        kubectl delete resourcequotas -A -l hnc.x-k8s.io/hrq=true
        kubectl get subnamespaceanchors,hierarchyconfigurations -A -o jsonpath='{range .items[*]}{.kind}/{.metadata.name} -n {.metadata.namespace}{"\\n"}{end}' |
          xargs -r -L1 kubectl patch --type=merge -p '{"metadata":{"finalizers":null}}'
        kubectl get crds -o name | grep '[.]hnc[.]x-k8s[.]io$' | xargs -r kubectl delete
        """;

    private static final List<String> DIFFERENCES = List.of(
            "a tenant needs the ClusterRole nsmith-subnamespace-editor to make children; admin and edit do not include that",
            "a namespace with neither parent nor children becomes no root; annotate it " + Keys.ROLE.name()
                    + "=root to let it have children",
            "a ChildNamespace never deletes an imported namespace, and an edit of its labels does not reach one",
            "a copy whose source is deleted goes after --take-back-after, and not at once",
            "a managed key can be set on a namespace directly; only an inherited value is enforced",
            "the label hnc.x-k8s.io/included-namespace is no longer written",
            "a copied binding's ServiceAccount that names no namespace is the source's, and no longer the child's",
            "a copy never overwrites a local object, and tenants may edit it until it is repaired, unless hnc-propagation gets lock: true",
            "a namespace gets at most 256 objects from its ancestors; nsmith plan names any that has more",
            "a child may have any name, and gets the label NAME=true; give hnc-subnamespaces a prefix if anything selects on such labels",
            "a binding to a ClusterRole that none binds today needs its own --allow-bind");

    /** Only reads. */
    public static HncImport read(Cluster cluster, Settings settings) {
        if (cluster.discovery()
                .find(Kind.of(HncForest.API_VERSION, "HierarchyConfiguration"))
                .isEmpty()) {
            throw new UserError(
                    "this cluster does not serve " + HncForest.API_VERSION + "; import before you delete HNC's CRDs");
        }
        HncDeployment deployment = HncDeployment.find(cluster);
        Set<String> notes = new LinkedHashSet<>();
        HncForest forest = new HncForest(cluster, settings, deployment, notes);
        HncPropagation propagation = new HncPropagation(cluster, forest, deployment, notes);
        notes.addAll(DIFFERENCES);
        List<JsonNode> quotas = HncForest.list(cluster, "HierarchicalResourceQuota").stream()
                .filter(quota -> forest.has(Json.namespace(quota))
                        && !quota.at("/spec/hard").isEmpty())
                .map(HncImport::treeQuota)
                .toList();
        List<String> advice = steps(deployment, propagation, !quotas.isEmpty());
        advice.add("What differs afterwards:");
        notes.forEach(note -> advice.add("- " + note));
        return new HncImport(
                Stream.of(rules(forest, propagation), quotas, forest.children)
                        .flatMap(List::stream)
                        .toList(),
                // Sources first, so that a lower ancestor's never wins for a moment.
                Stream.concat(propagation.shareLabels.stream(), forest.additions().stream())
                        .filter(Addition::isNeeded)
                        .toList(),
                Stream.concat(deployment.warnings().stream(), forest.misplaced().stream())
                        .toList(),
                advice);
    }

    /** HNC goes on enforcing its quotas until nsmith's are in force. */
    private static List<String> steps(HncDeployment deployment, HncPropagation propagation, boolean hasQuotas) {
        Map<String, String> steps = new LinkedHashMap<>();
        steps.put(
                "Save this output as hnc.yaml. Then, while HNC still runs, add the keys that are listed above",
                "nsmith import hnc --patch");
        steps.put(
                "Install nsmith with these flags of manifests, or the chart values of the same names, beside any that you have",
                "--features hierarchy,children,hnc-labels" + (hasQuotas ? ",tree-quotas" : "") + " "
                        + String.join(" ", propagation.flags));
        if (hasQuotas) {
            propagation.quotaEntry.ifPresent(index -> steps.put(
                    "Keep HNC from passing nsmith's own ResourceQuotas down",
                    "kubectl patch hncconfiguration config --type=json -p '[{\"op\":\"add\",\"path\":\"/spec/resources/"
                            + index + "/mode\",\"value\":\"Ignore\"}]'"));
            steps.put("Put the budgets in force", BUDGETS);
        }
        String names = deployment.names().isEmpty() ? "hnc-controller-manager" : String.join(" ", deployment.names());
        steps.put("Stop HNC", STOP.formatted(deployment.namespace(), names));
        steps.put("Apply the rest", APPLY);
        steps.put("Remove what is left of HNC", REMOVE);
        steps.put(
                "List the copies that nsmith has not taken over. Nothing updates or deletes them, so delete those that should go",
                "kubectl get " + String.join(",", propagation.copied) + " -A -l hnc.x-k8s.io/inherited-from");
        List<String> lines = new ArrayList<>();
        steps.forEach((step, commands) -> {
            lines.add(step + ":");
            commands.lines().forEach(line -> lines.add("  " + line));
        });
        return lines;
    }

    private static JsonNode treeQuota(JsonNode quota) {
        ObjectNode manifest = HncForest.successor("TreeQuota", quota);
        manifest.withObject("/metadata/labels").put(EARLY, "quota");
        return manifest.set("spec", Json.object().set("hard", quota.at("/spec/hard")));
    }

    private static List<JsonNode> rules(HncForest forest, HncPropagation propagation) {
        JsonNode labels = Json.tree(forest.managedKeys(Key.Section.LABEL));
        JsonNode annotations = Json.tree(forest.managedKeys(Key.Section.ANNOTATION));
        ObjectNode children = Json.object().put("prefix", "").put("max", Math.max(1000, 2 * forest.size()));
        children.<ObjectNode>set("allowLabels", labels).set("allowAnnotations", annotations);
        JsonNode inherit = Json.object().<ObjectNode>set("labels", labels).set("annotations", annotations);
        return List.of(
                rule("hnc-managed-keys", "inherit", inherit),
                rule("hnc-propagation", "copy", propagation.copies),
                rule("hnc-subnamespaces", "children", children));
    }

    private static JsonNode rule(String name, String field, JsonNode value) {
        ObjectNode rule = RuleParser.RESOURCE.kind().newObject("", name);
        rule.putObject("spec").<ObjectNode>set("selector", Json.object()).set(field, value);
        return rule;
    }
}
