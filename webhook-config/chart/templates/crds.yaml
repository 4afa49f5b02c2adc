{{- /* Templates, because Helm never installs the folder crds in an upgrade. Each is annotated to outlive the release. */}}
{{- range $feature, $definition := .Files.Get "files/crds.yaml" | fromYaml }}
{{- if has $feature $.Values.features }}
---
{{ toYaml $definition }}
{{- end }}
{{- end }}
