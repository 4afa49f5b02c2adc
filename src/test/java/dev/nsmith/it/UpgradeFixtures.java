package dev.nsmith.it;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nsmith.harness.Api;
import dev.nsmith.harness.LocalCluster;
import dev.nsmith.harness.Trees;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Has the jar under test set up a cluster, and prints what it stored, by etcd key, for {@link UpgradeIT}. The keys of
 * the certificate are made for the occasion, and protect nothing.
 */
final class UpgradeFixtures {
    static final String[] FLAGS = {"--features=hierarchy,brokers,views"};

    private static final List<String> COLLECTIONS = List.of(
            "/api/v1/configmaps",
            "/api/v1/resourcequotas",
            "/api/v1/serviceaccounts",
            "/apis/networking.k8s.io/v1/networkpolicies",
            "/apis/rbac.authorization.k8s.io/v1/rolebindings",
            "/apis/rbac.authorization.k8s.io/v1/clusterroles",
            "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings");

    private UpgradeFixtures() {}

    static void install(LocalCluster cluster) {
        cluster.install(FLAGS[0], "--allow-bind=view");
    }

    public static void main(String[] args) {
        LocalCluster cluster = new LocalCluster();
        cluster.start();
        try {
            install(cluster);
            cluster.serve(FLAGS);
            populate(cluster);
            cluster.audit().awaitQuiet();
            Map<String, JsonNode> stored = new TreeMap<>();
            dump(cluster.api(), Api.RULES, "nsmith.dev/", stored);
            dump(cluster.api(), Api.NAMESPACES, "", stored);
            dump(cluster.api(), Api.NAMESPACES + "/nsmith-system/secrets", "", stored);
            COLLECTIONS.forEach(path -> dump(cluster.api(), path + "?labelSelector=" + Furniture.MARK, "", stored));
            System.out.println(Trees.of(stored).toPrettyString());
        } finally {
            cluster.stop();
        }
    }

    private static void populate(LocalCluster cluster) {
        Api api = cluster.api();
        api.create(
                "{apiVersion: v1, kind: Namespace, metadata: {name: corp, labels: {cost: '42'}, annotations: {dana.hns.io/role: root}}}");
        api.createNamespace("team-old", "tier=silver", "mine=kept");
        api.create(
                "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: team-old, name: shared}, data: {theirs: kept}}");
        cluster.applyRule("teams", """
                priority: 5
                includeNames: ['^team-(?P<team>.+)']
                labels: {tier: gold, team: '${match.team}'}
                annotations: {by: '${user}', note: %s}
                defaults: {labels: {env: dev}}
                inherit: {labels: [cost]}
                resources:
                - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {cpu: 0.5}}}
                - {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}, ingress: []}}
                - {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, imagePullSecrets: [{name: regcred}]}
                - {apiVersion: v1, kind: ConfigMap, metadata: {name: seed, annotations: {nsmith.dev/create-only: 'true'}}, data: {a: b}}
                - apiVersion: rbac.authorization.k8s.io/v1
                  kind: RoleBinding
                  metadata: {name: team}
                  roleRef: {kind: ClusterRole, name: view}
                  subjects: [{kind: Group, name: '${match.team}'}]
                """.formatted("long".repeat(20)));
        cluster.applyRule(
                "adopting",
                "{includeNames: [^team-old$], adopt: true, resources: [%s]}"
                        .formatted(Furniture.configMapNamed("shared")));
        cluster.applyRule(
                "lasting",
                "{includeNames: [^team-new$], prune: false, labels: {lasting: x}, resources: [%s]}"
                        .formatted(Furniture.configMapNamed("lasting")));
        api.as("alice", "system:masters").createNamespace("team-new", "dana.hns.io/parent=corp");
    }

    private static void dump(Api api, String path, String group, Map<String, JsonNode> stored) {
        JsonNode list = api.get(path);
        for (JsonNode item : list.path("items")) {
            ObjectNode object = ((ObjectNode) item)
                    .put("apiVersion", list.path("apiVersion").asText())
                    .put("kind", list.path("kind").asText().replaceFirst("List$", ""));
            object.withObjectProperty("metadata").remove(List.of("resourceVersion", "managedFields"));
            String namespace = object.at("/metadata/namespace").asText();
            stored.put(
                    "/registry/" + group + path.replaceFirst("\\?.*", "").replaceFirst(".*/", "") + "/"
                            + (namespace.isEmpty() ? "" : namespace + "/") + Trees.name(object),
                    object);
        }
    }
}
