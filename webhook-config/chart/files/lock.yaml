# Keeps tenants from changing the objects of a rule with lock: true, even while nsmith is down. Both the chart and
# `nsmith manifests` are made from this file. A request for an object that neither has nor gets the label pays nothing.

ValidatingAdmissionPolicy:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
      - {key: nsmith.dev/locked, operator: Exists}
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      # A write of the status can also change labels.
      resources: [resourcequotas, resourcequotas/status, limitranges, configmaps, secrets]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [networking.k8s.io]
      apiVersions: [v1]
      resources: [networkpolicies]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      resources: [roles, rolebindings]
      operations: [CREATE, UPDATE, DELETE]
  validations:
  - expression: |-
      request.userInfo.username == '${user}'
      || has(request.subResource) && request.subResource == 'status'
        && object.metadata.?labels == oldObject.metadata.?labels
        && object.metadata.?annotations == oldObject.metadata.?annotations
      || has(namespaceObject.metadata.deletionTimestamp)
      || authorizer.group('nsmith.dev').resource('namespacerules').check('update').allowed()
    reason: Forbidden
    message: >-
      a NamespaceRule locks this object (label nsmith.dev/locked); ask an administrator to change the rule

ValidatingAdmissionPolicyBinding:
  policyName: nsmith-lock
  validationActions: [Deny]
