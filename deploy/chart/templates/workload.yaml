{{- $manage := eq .Values.mode "manage" }}
{{- $elects := ne .Values.mode "shadow" }}
{{- $tolerations := .Values.tolerations | default list }}
{{- if $manage }}
{{- $tolerations = concat $tolerations (list
      (dict "key" "CriticalAddonsOnly" "operator" "Exists")
      (dict "key" "node-role.kubernetes.io/control-plane" "effect" "NoSchedule")) }}
{{- end }}
apiVersion: apps/v1
{{- /* In manage mode, a Deployment would wait for the daemon to start the daemon. */}}
kind: {{ $manage | ternary "StatefulSet" "Deployment" }}
{{ include "deployment-controller.metadata" (dict "root" .) }}
spec:
  {{- /* With no Lease there is no standby: a second replica would count every rollout twice. */}}
  replicas: {{ $elects | ternary 2 1 }}
  {{- if $manage }}
  serviceName: deployment-controller
  podManagementPolicy: Parallel
  {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: deployment-controller}
  template:
    metadata:
      {{- with .Values.podLabels }}
      labels: {{ merge (dict "app.kubernetes.io/name" "deployment-controller") . | toJson }}
      {{- else }}
      labels: {app.kubernetes.io/name: deployment-controller}
      {{- end }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: deployment-controller-daemon
      enableServiceLinks: false
      {{- if .Values.checks }}
      # The checks need the cluster's DNS, for Prometheus. The apiserver is called by address.
      dnsPolicy: ClusterFirst
      {{- else if .Values.notifications }}
      # A sink may be a Service of the cluster. The apiserver is called by address.
      dnsPolicy: ClusterFirst
      {{- else if .Values.sidecars }}
      # A sidecar may need the cluster's DNS. The daemon calls the apiserver by address.
      dnsPolicy: ClusterFirst
      {{- else }}
      # The daemon calls the apiserver by address, and the cluster's DNS is itself a Deployment.
      dnsPolicy: Default
      {{- end }}
      {{- if or .Values.checks .Values.notifications .Values.extraVolumes }}
      volumes:
        {{- if .Values.checks }}
        - {name: checks, configMap: {name: deployment-controller-checks}}
        {{- with .Values.checksSecret }}
        - {name: checks-secret, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- end }}
        {{- if .Values.notifications }}
        - {name: notifications, secret: {secretName: deployment-controller-notifications}}
        {{- with .Values.notificationsSecret }}
        - {name: notifications-secret, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
      {{- end }}
      terminationGracePeriodSeconds: 10
      {{- with .Values.priorityClassName | default (include "deployment-controller.defaultPriorityClass" .) }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with $tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: deployment-controller}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args:
            - --metrics-bind-address=:8080
            {{- if $elects }}
            # The Lease is in the Pod's namespace, as its Role is.
            - --leader-elect-resource-namespace=$(POD_NAMESPACE)
            {{- end }}
            - --mode={{ .Values.mode }}
            {{- if ne .Values.loggingFormat "text" }}
            - --logging-format={{ .Values.loggingFormat }}
            {{- end }}
            {{- if .Values.checks }}
            - --checks-file=/etc/checks/checks.yaml
            {{- end }}
            {{- if .Values.notifications }}
            - --notifications-file=/etc/notifications/notifications.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- if or .Values.checks .Values.notifications }}
          # With subPath, the kubelet would never bring a changed file.
          {{- end }}
          {{- if or .Values.checks .Values.notifications .Values.extraVolumeMounts }}
          volumeMounts:
            {{- if .Values.checks }}
            - {name: checks, mountPath: /etc/checks, readOnly: true}
            {{- if .Values.checksSecret }}
            - {name: checks-secret, mountPath: /etc/checks-secret, readOnly: true}
            {{- end }}
            {{- end }}
            {{- if .Values.notifications }}
            - {name: notifications, mountPath: /etc/notifications, readOnly: true}
            {{- if .Values.notificationsSecret }}
            - {name: notifications-secret, mountPath: /etc/sinks, readOnly: true}
            {{- end }}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
          {{- end }}
          {{- if or $elects .Values.extraEnv }}
          env:
            {{- if $elects }}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
        {{- /* These are no init containers, so one that cannot start does not keep the daemon from starting. */}}
        {{- range .Values.sidecars }}
        - {{ toJson . }}
        {{- end }}
