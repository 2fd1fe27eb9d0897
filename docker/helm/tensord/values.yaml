# No image is published. Build docker/Dockerfile, and push it where the cluster can pull it.
image:
  repository: tensord
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# Give keys, or an existing Secret, or turn keys off. The chart makes up no key.
auth:
  apiKeys: []
  readKeys: []
  metricsKey: "" # one more read key, which the ServiceMonitor needs
  # A Secret with api-keys or read-keys, or both. Several keys take commas. With a ServiceMonitor it
  # also needs metrics-key.
  existingSecret: ""
  disabled: false # anyone who can reach a pod may do anything

# With a URL or a Secret the store is PostgreSQL, which you run. Otherwise it is SQLite.
postgresql:
  url: "" # postgresql://USER:PASSWORD@HOST/DATABASE
  existingSecret: "" # a Secret with url

# The volume for SQLite. It outlives the release.
persistence:
  size: 10Gi
  storageClass: "" # the cluster's default. It must give a disk, not a network file system.
  existingClaim: ""

# The server's flags. The pod's grace period follows from these two.
settings:
  timeout: 30
  shutdown-delay: 5

# More than one replica, and autoscaling, need PostgreSQL.
replicas: 1
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 8
  targetCPUUtilizationPercentage: 70 # of the request
disruptionBudget: # only with PostgreSQL
  enabled: true
  maxUnavailable: 1

# The server takes a thread for each CPU of the limit, and half of the memory limit as its budget.
resources:
  requests: {cpu: 1, memory: 2Gi}
  limits: {cpu: 2, memory: 2Gi}

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {} # raise the controller's limit on a body here, and turn its buffering off

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

# For what libpq reads, such as PGSSLROOTCERT and the file that it names.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
