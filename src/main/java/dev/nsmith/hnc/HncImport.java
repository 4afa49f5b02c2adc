package dev.nsmith.hnc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.cluster.Cluster;
import dev.nsmith.hierarchy.TreeQuota;
import dev.nsmith.model.Key;
import dev.nsmith.model.Keys;
import dev.nsmith.model.Kind;
import dev.nsmith.model.Resource;
import dev.nsmith.model.Settings;
import dev.nsmith.util.Json;
import dev.nsmith.util.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What replaces HNC in one cluster.
 *
 * @param manifests in an order in which they can be applied
 * @param advice the flags to install with, the steps to remove HNC, and whatever has no equivalent
 */
public record HncImport(List<JsonNode> manifests, List<String> advice) {
    /** Its webhooks fail closed, and while it runs, deleting an anchor deletes a namespace. */
    private static final String STOP = """
        kubectl delete validatingwebhookconfiguration hnc-validating-webhook-configuration --ignore-not-found
        kubectl delete mutatingwebhookconfiguration hnc-mutating-webhook-configuration --ignore-not-found
        kubectl delete apiservice v1alpha2.resources.hnc.x-k8s.io --ignore-not-found
        kubectl delete deployments --all -n hnc-system --cascade=foreground
        """;

    private static final String REMOVE = """
        kubectl delete resourcequotas -A -l hnc.x-k8s.io/hrq=true
        kubectl get subnamespaceanchors,hierarchyconfigurations -A -o jsonpath='{range .items[*]}{.kind}/{.metadata.name} -n {.metadata.namespace}{"\\n"}{end}' |
          xargs -r -L1 kubectl patch --type=merge -p '{"metadata":{"finalizers":null}}'
        kubectl get crds -o name | grep '[.]hnc[.]x-k8s[.]io$' | xargs -r kubectl delete
        """;

    /** Only reads. */
    public static HncImport read(Cluster cluster, Settings settings) {
        if (cluster.discover(Kind.of(HncForest.API_VERSION, "HierarchyConfiguration"))
                .isEmpty()) {
            throw new UserError(
                    "this cluster does not serve " + HncForest.API_VERSION + "; import before you delete HNC's CRDs");
        }
        HncForest forest = new HncForest(cluster, settings);
        HncPropagation propagation = new HncPropagation(cluster, forest.ancestors());
        List<JsonNode> quotas = HncForest.list(cluster, "HierarchicalResourceQuota").stream()
                .filter(quota -> forest.has(quota.at("/metadata/namespace").asText())
                        && !quota.at("/spec/hard").isEmpty())
                .<JsonNode>map(quota -> TreeQuota.RESOURCE
                        .kind()
                        .newObject(
                                quota.at("/metadata/namespace").asText(),
                                quota.at("/metadata/name").asText())
                        .set("spec", Json.object().set("hard", quota.at("/spec/hard"))))
                .toList();
        // The sources are labelled before a rule looks for them, so that a lower ancestor's never wins for a moment.
        List<JsonNode> manifests = Stream.of(
                        forest.namespaceManifests(),
                        propagation.shareLabels,
                        rules(forest, propagation),
                        quotas,
                        forest.childManifests())
                .flatMap(List::stream)
                .toList();
        List<String> advice = new ArrayList<>(List.of("1. Save this output, and then stop HNC:"));
        STOP.lines().forEach(line -> advice.add("  " + line));
        advice.addAll(List.of(
                "2. Install nsmith with these flags of manifests, or the chart's values for them:",
                "  --features hierarchy,children,hnc-labels" + (quotas.isEmpty() ? "" : ",tree-quotas") + " "
                        + String.join(" ", propagation.flags),
                "3. Apply the output:",
                "  kubectl apply --server-side -f FILE",
                "4. Once its rules and TreeQuotas are Ready, remove what is left of HNC:"));
        REMOVE.lines().forEach(line -> advice.add("  " + line));
        advice.add("What has no equivalent:");
        Stream.of(forest.notes, propagation.notes, differences())
                .flatMap(List::stream)
                .distinct()
                .forEach(note -> advice.add("- " + note));
        return new HncImport(manifests, advice);
    }

    private static List<JsonNode> rules(HncForest forest, HncPropagation propagation) {
        JsonNode labels = Json.tree(forest.managedKeys(Key.Section.LABEL));
        JsonNode annotations = Json.tree(forest.managedKeys(Key.Section.ANNOTATION));
        ObjectNode children = Json.object().put("prefix", "").put("max", Math.max(1000, 2 * forest.size()));
        children.<ObjectNode>set("allowLabels", labels).set("allowAnnotations", annotations);
        return List.of(
                rule(
                        "hnc-managed-keys",
                        "inherit",
                        Json.object().<ObjectNode>set("labels", labels).set("annotations", annotations)),
                rule("hnc-propagation", "copy", propagation.copies),
                rule("hnc-subnamespaces", "children", children));
    }

    private static JsonNode rule(String name, String field, JsonNode value) {
        ObjectNode rule = Resource.RULES.kind().newObject("", name);
        rule.putObject("spec").<ObjectNode>set("selector", Json.object()).set(field, value);
        return rule;
    }

    private static List<String> differences() {
        return List.of(
                "a tenant needs the ClusterRole nsmith-subnamespace-editor to make children; admin and edit do not include that",
                "a namespace with neither parent nor children becomes no root; annotate it " + Keys.ROLE.name()
                        + "=root to let it have children",
                "a ChildNamespace never deletes an imported namespace, and an edit of its labels does not reach one",
                "a managed key that a namespace inherits today stays there if its ancestor drops it",
                "a copy never overwrites a local object, and tenants may edit it until it is repaired, unless hnc-propagation gets lock: true",
                "a namespace gets at most 256 objects from its ancestors; nsmith plan names any that has more",
                "a child may have any name, and gets the label NAME=true; give hnc-subnamespaces a prefix if anything selects on such labels",
                "a binding to a ClusterRole that none binds today needs its own --allow-bind");
    }
}
