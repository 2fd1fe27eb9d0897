{{- if include "tensord.isShared" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tensord.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "tensord.selector" . | nindent 6 }}
  template:
    {{- include "tensord.pod" . | nindent 4 }}
{{- end }}
