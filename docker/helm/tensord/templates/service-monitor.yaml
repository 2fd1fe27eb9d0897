{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tensord.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name # the alert rules expect the job to be named tensord
  selector:
    matchLabels:
      {{- include "tensord.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ quote .Values.serviceMonitor.interval }}
      {{- if not .Values.auth.disabled }}
      authorization:
        credentials: {name: {{ include "tensord.keySecret" . }}, key: metrics-key}
      {{- end }}
{{- end }}
