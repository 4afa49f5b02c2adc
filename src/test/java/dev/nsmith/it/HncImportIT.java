package dev.nsmith.it;

import static dev.nsmith.it.Furniture.binding;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.Audit;
import dev.nsmith.harness.ClusterExtension;
import dev.nsmith.harness.ControlPlane;
import dev.nsmith.harness.Crd;
import dev.nsmith.harness.Io;
import dev.nsmith.harness.Result;
import dev.nsmith.harness.Trees;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster in the state that HNC leaves, moved over by the guide's own commands. */
class HncImportIT {
    private static final String HNC = "apiVersion: hnc.x-k8s.io/v1alpha2";
    private static final String RBAC = "apiVersion: rbac.authorization.k8s.io/v1";
    private static final String COPY = "hnc.x-k8s.io/inherited-from: acme, app.kubernetes.io/managed-by: hnc.x-k8s.io";
    private static final List<String> NAMES = List.of("acme", "shop", "cart", "alone");

    @RegisterExtension
    static final ClusterExtension cluster = new ClusterExtension();

    private final Furniture furniture = new Furniture(cluster);

    @Test
    void everyNamespaceKeepsWhatItHadAndANewChildGetsTheSame() {
        Api api = cluster.api();
        cluster.controlPlane().startControllerManager("resourcequota");
        leaveAsHncDoes(api);
        Map<String, Map<String, String>> labels = NAMES.stream().collect(Collectors.toMap(name -> name, api::labels));
        Map<String, String> objects = objects(api, NAMES);
        Audit.Mark start = cluster.audit().mark();

        Result imported = cluster.nsmith("import", "hnc").ok();

        assertThat(cluster.audit().writesSince(start, ControlPlane.ADMIN)).isEmpty();
        assertThat(imported.out()).doesNotContain("hunter2", "aHVudGVyMg");
        assertThat(imported.err())
                .contains(
                        "shop allows cascading deletion",
                        "the anchor acme/alone is left out",
                        "RoleBinding shop/borrowed is not copied",
                        "limitranges are not copied: their mode is Ignore");
        String[] flags = imported.err()
                .lines()
                .filter(line -> line.startsWith("  --features"))
                .findFirst()
                .orElseThrow()
                .strip()
                .split(" ", -1);
        assertThat(String.join(" ", flags))
                .isEqualTo(
                        "--features hierarchy,children,hnc-labels,tree-quotas --allow-roles --allow-bind view --allow-kind secrets");
        List<String> steps = Pattern.compile("(?s)```sh\n(kubectl .*?)```")
                .matcher(Io.read(Path.of("docs/from-hnc.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(steps).hasSize(3);
        assertThat(imported.err())
                .contains((steps.get(0) + steps.get(2)).lines().toList());

        cluster.file("hnc.yaml", imported.out());
        cluster.shell(steps.get(0)).ok();
        cluster.install(flags);
        cluster.serve(flags[0], flags[1]);
        cluster.shell(steps.get(1)).ok();
        cluster.shell(steps.get(2)).ok();

        cluster.audit().awaitQuiet();
        labels.forEach((name, before) -> assertThat(api.labels(name)).containsAllEntriesOf(before));
        assertThat(objects(api, NAMES)).isEqualTo(objects);
        assertThat(Trees.labels(api.get(binding("cart", "readers")))).containsOnlyKeys(Furniture.MARK);
        assertThat(api.list("/api/v1/resourcequotas")).extracting(Trees::name).containsOnly("nsmith-tree");
        assertThat(api.list("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"))
                .noneMatch(crd -> Trees.name(crd).contains("hnc"));

        new ChildNamespaces(cluster).create("shop", "new", "");
        assertThat(objects(api, List.of("new")).keySet())
                .containsExactlyElementsOf(objects(api, List.of("cart")).keySet().stream()
                        .map(id -> id.replace("cart", "new"))
                        .toList());
        assertThat(api.labels("new")).containsEntry("cost", "42").containsEntry("acme.tree.hnc.x-k8s.io/depth", "2");
        furniture.awaitField(Furniture.core("new", "resourcequotas", "nsmith-tree"), "/spec/hard", "{pods: '9'}");

        Api tenant = cluster.tenant("ann");
        assertThat(tenant.label("alone", "acme.tree.hnc.x-k8s.io/depth=1", "alone.tree.hnc.x-k8s.io/depth-")
                        .labels())
                .isEqualTo(labels.get("alone"));
        assertThat(api.label("cart", "dana.hns.io/parent-").labels()).doesNotContainKey("acme.tree.hnc.x-k8s.io/depth");
    }

    /** Each object's UID and content. */
    private static Map<String, String> objects(Api api, List<String> namespaces) {
        Map<String, String> objects = new TreeMap<>();
        for (String kind : List.of(
                "/api/v1/%s/secrets",
                "/api/v1/%s/configmaps",
                "/apis/rbac.authorization.k8s.io/v1/%s/roles",
                "/apis/rbac.authorization.k8s.io/v1/%s/rolebindings")) {
            namespaces.stream()
                    .map(name -> kind.formatted("namespaces/" + name))
                    .forEach(path -> api.list(path)
                            .forEach(object -> objects.put(
                                    path + "/" + Trees.name(object),
                                    Furniture.uid(object) + ((ObjectNode) object).without("metadata"))));
        }
        return objects;
    }

    private static void leaveAsHncDoes(Api api) {
        cluster.installCrds(Crd.ANCHOR, Crd.HIERARCHY_CONFIGURATION, Crd.HNC_CONFIGURATION, Crd.HIERARCHICAL_QUOTA);
        String depth = ".tree.hnc.x-k8s.io/depth=";
        api.createNamespace("hnc-system");
        api.createNamespace("alone", "alone" + depth + 0);
        api.createNamespace("acme", "acme" + depth + 0, "cost=42");
        api.createNamespace("shop", "shop" + depth + 0, "acme" + depth + 1, "cost=42");
        api.createNamespace("cart", "cart" + depth + 0, "shop" + depth + 1, "acme" + depth + 2, "cost=42", "tier=a");
        api.annotate("cart", "hnc.x-k8s.io/subnamespace-of=shop");
        Stream.of(
                        "kind: HNCConfiguration, metadata: {name: config}, spec: {resources: [{resource: secrets}, {resource: configmaps, mode: AllowPropagate}, {resource: limitranges, mode: Ignore}]}",
                        "kind: HierarchyConfiguration, metadata: {namespace: acme, name: hierarchy}, spec: {labels: [{key: cost, value: '42'}]}",
                        "kind: HierarchyConfiguration, metadata: {namespace: shop, name: hierarchy, finalizers: [hnc.x-k8s.io/hasSubnamespace]}, spec: {parent: acme, allowCascadingDeletion: true, labels: [{key: cost, value: '7'}]}",
                        "kind: SubnamespaceAnchor, metadata: {namespace: shop, name: cart, finalizers: [hnc.x-k8s.io]}, spec: {labels: [{key: tier, value: a}]}",
                        "kind: SubnamespaceAnchor, metadata: {namespace: acme, name: alone}",
                        "kind: HierarchicalResourceQuota, metadata: {namespace: acme, name: budget}, spec: {hard: {pods: '9'}}")
                .forEach(fields -> api.create("{" + HNC + ", " + fields + "}"));
        for (String name : List.of("acme", "shop", "cart")) {
            String metadata =
                    "metadata: {namespace: " + name + ", labels: {" + (name.equals("acme") ? "" : COPY) + "}, name: ";
            api.create("{apiVersion: v1, kind: Secret, " + metadata + "key}, stringData: {a: hunter2}}");
            api.create("{apiVersion: v1, kind: ConfigMap, " + metadata + "opted"
                    + (name.equals("acme") ? ", annotations: {propagate.hnc.x-k8s.io/all: 'true'}" : "")
                    + "}, data: {a: b}}");
            api.create("{" + RBAC + ", kind: Role, " + metadata
                    + "pods}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}");
            api.create("{" + RBAC + ", kind: RoleBinding, " + metadata
                    + "readers}, roleRef: {kind: Role, name: pods}, subjects: [{kind: User, name: ann}]}");
            api.create("{" + RBAC + ", kind: RoleBinding, " + metadata
                    + "viewers}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: bob}]}");
            api.create("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: " + name
                    + ", name: hrq.hnc.x-k8s.io, labels: {hnc.x-k8s.io/hrq: 'true'}}, spec: {hard: {pods: '9'}}}");
        }
        api.create("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: acme, name: private}}");
        api.create(
                "{" + RBAC
                        + ", kind: RoleBinding, metadata: {namespace: shop, name: borrowed}, roleRef: {kind: Role, name: pods}}");
        api.create(
                "{apiVersion: v1, kind: Secret, metadata: {namespace: acme, name: not-for-shop, annotations: {propagate.hnc.x-k8s.io/treeSelect: '!shop'}}}");
        api.create("""
            {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: hnc-validating-webhook-configuration},
             webhooks: [{name: anchors.hnc.x-k8s.io, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: hnc-system, name: gone}},
               rules: [{apiGroups: [hnc.x-k8s.io], apiVersions: ['*'], resources: ['*'], operations: ['*']}]}]}""");
        api.create("""
            {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: hnc-system, name: hnc-controller-manager},
             spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: none}]}}}}""");
    }
}
