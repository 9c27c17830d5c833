apiVersion: apps/v1
kind: Deployment
metadata:
  name: deployment-controller
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: deployment-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: deployment-controller
    spec:
      serviceAccountName: deployment-controller-daemon
      enableServiceLinks: false
      # It calls the apiserver by address; and the cluster's DNS is itself a Deployment.
      dnsPolicy: Default
      terminationGracePeriodSeconds: 10
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: deployment-controller
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: controller
          image: localhost/deployment-controller:0.1.0
          args:
            - --metrics-bind-address=:8080
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 20m
              memory: 64Mi
            # No limit on CPU: a throttled leader may miss its Lease.
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
