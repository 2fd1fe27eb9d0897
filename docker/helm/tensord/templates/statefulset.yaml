{{- if not (include "tensord.isShared" .) }}
# A StatefulSet starts a pod only once the last has gone. A Deployment, even with Recreate, replaces
# a deleted or evicted pod while it still has the store open.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "tensord.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ include "tensord.name" . }}
  podManagementPolicy: Parallel # so that an upgrade also replaces a pod that never became ready
  {{- if semverCompare ">=1.35.0-0 <1.35.4-0" .Capabilities.KubeVersion.Version }}
  # These versions count that pod against the limit, and at the default of 1 would never replace it.
  updateStrategy:
    rollingUpdate: {maxUnavailable: 2}
  {{- end }}
  selector:
    matchLabels:
      {{- include "tensord.selector" . | nindent 6 }}
  template:
    {{- include "tensord.pod" . | nindent 4 }}
{{- end }}
