{{/* Short enough for the labels that a StatefulSet makes from it. */}}
{{- define "tensord.name" -}}
{{- $name := contains "tensord" .Release.Name | ternary .Release.Name (print .Release.Name "-tensord") -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "tensord.selector" -}}
app.kubernetes.io/name: tensord
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "tensord.metadata" -}}
name: {{ include "tensord.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "tensord.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Empty on SQLite. */}}
{{- define "tensord.isShared" -}}
{{- if or .Values.postgresql.url .Values.postgresql.existingSecret }}true{{ end -}}
{{- end -}}

{{- define "tensord.keySecret" -}}
{{- .Values.auth.existingSecret | default (include "tensord.name" .) | quote -}}
{{- end -}}

{{/* The entries of the chart's own Secret. */}}
{{- define "tensord.secretData" -}}
{{- $auth := .Values.auth -}}
{{- $entries := dict "api-keys" (join "," $auth.apiKeys) "read-keys" (join "," $auth.readKeys)
                     "metrics-key" $auth.metricsKey "url" .Values.postgresql.url -}}
{{- range $name, $text := $entries }}
{{- if $text }}
{{ $name }}: {{ b64enc $text | quote }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The server reads its secrets once, so the pods must be replaced when this changes. */}}
{{- define "tensord.secretChecksum" -}}
{{- $all := list (include "tensord.secretData" .) -}}
{{- range compact (list .Values.auth.existingSecret .Values.postgresql.existingSecret) -}}
{{- $all = append $all (lookup "v1" "Secret" $.Release.Namespace .).data -}}
{{- end -}}
{{- toJson $all | sha256sum -}}
{{- end -}}
