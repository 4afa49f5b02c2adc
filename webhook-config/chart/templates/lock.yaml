{{- $user := printf "system:serviceaccount:%s:nsmith" .Release.Namespace }}
{{- range $kind, $spec := .Files.Get "files/lock.yaml" | replace "${user}" $user | fromYaml }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: nsmith-lock
  labels:
    app.kubernetes.io/name: nsmith
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
