{{- $user := printf "system:serviceaccount:%s:nsmith" .Release.Namespace }}
{{- $groups := .Files.Get "files/policies.yaml" | replace "${user}" $user | fromYaml }}
{{- $specs := $groups.always }}
{{- if .Values.allowSecrets }}{{ $specs = merge $specs $groups.allowSecrets }}{{ end }}
{{- if .Values.allowDeleteChildren }}{{ $specs = merge $specs $groups.allowDeleteChildren }}{{ end }}
{{- range .Values.features }}{{ $specs = merge $specs (dig . dict $groups) }}{{ end }}
{{- range $name, $spec := $specs }}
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
