{{- $user := printf "system:serviceaccount:%s:nsmith" .Release.Namespace }}
{{- range $name, $spec := .Files.Get "files/policies.yaml" | replace "${user}" $user | fromYaml }}
{{- $binding := dict "policyName" $name "validationActions" (list "Deny") }}
{{- range $kind, $each := dict "ValidatingAdmissionPolicy" $spec "ValidatingAdmissionPolicyBinding" $binding }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/name: nsmith
spec:
  {{- toYaml $each | nindent 2 }}
{{- end }}
{{- end }}
