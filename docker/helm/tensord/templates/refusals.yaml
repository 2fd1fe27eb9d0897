{{/* Values that cannot work together. This renders nothing. */}}
{{- $auth := .Values.auth }}
{{- $hasOwnKeys := or $auth.apiKeys $auth.readKeys }}
{{- $ways := len (compact (list $hasOwnKeys $auth.existingSecret $auth.disabled)) }}

{{- if eq $ways 0 }}
{{- fail "there is no key: set auth.apiKeys or auth.existingSecret, or auth.disabled=true to let anyone in" }}
{{- end }}
{{- if or (gt $ways 1) (and $auth.metricsKey (not $hasOwnKeys)) }}
{{- fail "keys in auth, auth.existingSecret and auth.disabled exclude each other: keep one" }}
{{- end }}
{{- if and .Values.serviceMonitor.enabled $hasOwnKeys (not $auth.metricsKey) }}
{{- fail "the ServiceMonitor has no key to scrape with: set auth.metricsKey" }}
{{- end }}

{{- if and .Values.postgresql.url .Values.postgresql.existingSecret }}
{{- fail "postgresql.url and postgresql.existingSecret exclude each other: keep one" }}
{{- end }}
{{- if and (not (include "tensord.isShared" .)) (or (gt (int .Values.replicas) 1) .Values.autoscaling.enabled) }}
{{- fail "SQLite serves one replica: for more, or for autoscaling, set postgresql.url or postgresql.existingSecret" }}
{{- end }}

{{- if and .Values.ingress.enabled (not .Values.ingress.host) }}
{{- fail "the ingress has no host: set ingress.host" }}
{{- end }}
{{- range .Values.extraEnv }}
{{- if hasPrefix "TENSORD_" .name }}
{{- fail (printf "extraEnv has %s, which would bypass the chart's checks: use settings, auth or postgresql" .name) }}
{{- end }}
{{- end }}
