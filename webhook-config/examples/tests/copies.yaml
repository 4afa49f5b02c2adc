apiVersion: nsmith.dev/v1
kind: RuleTest
metadata: {name: an-application-gets-the-pull-secret-and-the-bundle}
given:
  namespace: {name: app-shop}
  objects:
  - {apiVersion: v1, kind: Secret, metadata: {namespace: platform, name: regcred}, stringData: {token: sample}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: platform, name: ca-bundle}, data: {ca.crt: sample}}
expect:
  objects:
  - {kind: Secret, metadata: {name: regcred}, stringData: {token: sample}}
  - {kind: ConfigMap, metadata: {name: ca-bundle, labels: {nsmith.dev/locked: "true"}}}
---
apiVersion: nsmith.dev/v1
kind: RuleTest
metadata: {name: a-child-gets-its-parents-shared-binding}
given:
  namespace: {name: cart, labels: {dana.hns.io/parent: shop}}
  objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {dana.hns.io/role: root}}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {namespace: shop, name: developers, labels: {nsmith.dev/share: "true"}}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
    subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-developers}]
expect:
  objects:
  - {kind: RoleBinding, metadata: {name: developers}, roleRef: {name: edit}}
