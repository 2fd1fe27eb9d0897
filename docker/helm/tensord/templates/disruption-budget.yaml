{{- if and .Values.disruptionBudget.enabled (include "tensord.isShared" .) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tensord.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ toJson .Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "tensord.selector" . | nindent 6 }}
{{- end }}
