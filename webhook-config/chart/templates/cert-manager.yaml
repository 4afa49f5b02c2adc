{{- if .Values.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "nsmith.metadata" . | nindent 2 }}
spec:
  secretName: nsmith-cert-manager-tls
  # A SelfSigned issuer makes this the issuer's name too, and Java refuses a certificate whose issuer has none.
  commonName: nsmith.{{ .Release.Namespace | trunc 53 }}.svc
  dnsNames: [nsmith.{{ .Release.Namespace }}.svc]
  privateKey: {algorithm: ECDSA, size: 256}
  issuerRef: {{ .Values.certManager.issuerRef | default (dict "kind" "Issuer" "name" "nsmith") | toJson }}
{{- if not .Values.certManager.issuerRef }}
{{- /* A self-signed serving certificate would change caBundle at each renewal, before the Pods see the new files. */}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "nsmith.metadata" . | nindent 2 }}
spec:
  ca: {secretName: nsmith-cert-manager-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: nsmith-ca
  namespace: {{ .Release.Namespace | quote }}
spec:
  isCA: true
  commonName: nsmith-ca
  secretName: nsmith-cert-manager-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: nsmith-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: nsmith-self-signed
  namespace: {{ .Release.Namespace | quote }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
