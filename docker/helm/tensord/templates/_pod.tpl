{{- define "tensord.pod" -}}
{{- $isShared := include "tensord.isShared" . -}}
{{- $auth := .Values.auth -}}
{{- $hasMetricsKey := or $auth.metricsKey (and $auth.existingSecret .Values.serviceMonitor.enabled) -}}
{{- $settings := .Values.settings -}}
metadata:
  labels:
    {{- include "tensord.selector" . | nindent 4 }}
  annotations:
    checksum/secrets: {{ include "tensord.secretChecksum" . | quote }}
    {{- with .Values.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  # A Service named tensord would set TENSORD_PORT, which is one of the server's settings.
  enableServiceLinks: false
  automountServiceAccountToken: false
  # The server stops within its delay, its timeout and 5 seconds.
  terminationGracePeriodSeconds: {{ addf (get $settings "shutdown-delay") $settings.timeout 10 | ceil | int }}
  securityContext: {{ toJson .Values.podSecurityContext }}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
  affinity: {{ toJson .Values.affinity }}
  {{- if $isShared }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "tensord.selector" . | nindent 10 }}
  {{- end }}
  {{- with .Values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  containers:
    - name: tensord
      image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args:
        - --host=0.0.0.0
        - --port=8080
        {{- if not $isShared }}
        - --store=/data/tensord.db
        {{- end }}
        {{- if $auth.disabled }}
        - --no-auth
        {{- end }}
        {{- if $hasMetricsKey }}
        - --read-key-file=/run/tensord/metrics-key
        {{- end }}
        {{- range $name, $value := $settings }}
        {{- /* toJson, since Helm would print a large number with an exponent. */}}
        {{- range kindIs "slice" $value | ternary $value (list $value) }}
        - {{ printf "--%s=%s" $name (kindIs "string" . | ternary . (toJson .)) | quote }}
        {{- end }}
        {{- end }}
      env:
        {{- if not $auth.disabled }}
        # Either may be missing. With no key at all, the server refuses to start.
        - name: TENSORD_API_KEY
          valueFrom:
            secretKeyRef: {name: {{ include "tensord.keySecret" . }}, key: api-keys, optional: true}
        - name: TENSORD_READ_KEY
          valueFrom:
            secretKeyRef: {name: {{ include "tensord.keySecret" . }}, key: read-keys, optional: true}
        {{- end }}
        {{- if $isShared }}
        - name: TENSORD_STORE
          valueFrom:
            secretKeyRef:
              name: {{ .Values.postgresql.existingSecret | default (include "tensord.name" .) | quote }}
              key: url
        {{- end }}
        {{- range .Values.extraEnv }}
        - {{ toJson . }}
        {{- end }}
      ports:
        - {name: http, containerPort: 8080}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 1
        failureThreshold: 120
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        timeoutSeconds: 5
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        periodSeconds: 5
        timeoutSeconds: 5
      resources: {{ toJson .Values.resources }}
      securityContext: {{ toJson .Values.securityContext }}
      volumeMounts:
        {{- if not $isShared }}
        - {name: data, mountPath: /data}
        {{- end }}
        {{- if $hasMetricsKey }}
        - {name: metrics-key, mountPath: /run/tensord, readOnly: true}
        {{- end }}
        {{- range .Values.extraVolumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    {{- if not $isShared }}
    - name: data
      persistentVolumeClaim:
        claimName: {{ .Values.persistence.existingClaim | default (include "tensord.name" .) | quote }}
    {{- end }}
    {{- if $hasMetricsKey }}
    - name: metrics-key
      secret:
        secretName: {{ include "tensord.keySecret" . }}
        items: [{key: metrics-key, path: metrics-key}]
    {{- end }}
    {{- range .Values.extraVolumes }}
    - {{ toJson . }}
    {{- end }}
{{- end -}}
