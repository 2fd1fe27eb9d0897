{{- with include "tensord.secretData" . }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "tensord.metadata" $ | nindent 2 }}
data:
  {{- trim . | nindent 2 }}
{{- end }}
