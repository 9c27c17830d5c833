# Required. One of:
#   coexist  Manages the namespaces that you label, beside the built-in controller.
#   manage   Replaces the built-in controller, which you must turn off.
#   observe  Says why rollouts are stuck, beside the built-in controller.
#   shadow   Writes nothing, and reports where it would have acted otherwise.
mode: ""

image:
  # Required, such as registry.example.com/deployment-controller.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
imagePullSecrets: []

# text or json.
loggingFormat: text
# More flags for the daemon, such as --kube-api-qps=50.
extraArgs: []
# More environment variables for the daemon, as in a container's env.
extraEnv: []

# The checks file, which defines the checks that a canary plan may name. Give it as a mapping, or as
# text with --set-file checks=FILE. See deploy/checks for examples.
checks: null
# The name of a Secret, whose keys the checks file can name as /etc/checks-secret/KEY.
checksSecret: ""

# The notifications file, which defines the sinks that a Deployment may name. Give it as a mapping,
# or as text with --set-file notifications=FILE. For example:
#   sinks:
#     shop-chat: {format: slack, urlFile: /etc/sinks/shop, namespaces: [shop]}
notifications: null
# The name of a Secret, whose keys the notifications file can name as /etc/sinks/KEY.
notificationsSecret: ""

# More containers for the daemon's Pods, such as a proxy that signs its queries. Port 8080 is taken.
sidecars: []
# More volumes for the Pods, and where the daemon mounts them. A sidecar has its own volumeMounts.
extraVolumes: []
extraVolumeMounts: []
# A cloud's workload identity asks for some of these.
podLabels: {}
podAnnotations: {}
serviceAccountAnnotations: {}

resources:
  requests:
    cpu: 20m
    memory: 64Mi
  # There is no limit on CPU, because a throttled leader may miss its Lease.
  limits:
    memory: 512Mi
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
# By default, system-cluster-critical in manage mode, and in coexist mode in kube-system. In coexist
# mode elsewhere, the chart makes the class deployment-controller-coexist, just below the system's.
priorityClassName: ""

# Lets the daemon edit routes and Services, and copy Services and their policies, for plans that shift requests.
routes:
  enabled: false

# Lets the daemon read and copy ConfigMaps, for Deployments with the annotation deployment-controller.io/config.
config:
  enabled: false
  # If this is not empty, the daemon gets those rights only in these namespaces, which must exist.
  namespaces: []

# Lets the daemon read CronJobs and run Jobs, for plans with a hold such as job/smoke.
tests:
  enabled: false
  # If this is not empty, the daemon gets those rights only in these namespaces, which must exist.
  namespaces: []

# Keeps one of the two replicas running while nodes are drained. The drain hangs if no other node
# can take a replica, so leave this off on a cluster with one node.
podDisruptionBudget:
  enabled: false

# Refuses a mistyped annotation of ours on a Deployment or a Namespace.
admissionPolicy:
  enabled: false

# kube-prometheus-stack selects the next two by the name of its own Helm release.
serviceMonitor:
  enabled: false
  labels:
    release: kube-prometheus-stack
prometheusRule:
  enabled: false
  labels:
    release: kube-prometheus-stack
  # The alerts link to this page. Give the address of your copy.
  runbookUrl: docs/runbook.md

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
