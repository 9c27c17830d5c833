# Only the storefront calls this service, so a step's size is a share of its pods. The members of
# a group may have different sizes and holds, but must have the same number of steps.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  annotations:
    deployment-controller.io/group: shop
    deployment-controller.io/config: all
    deployment-controller.io/canary: "25% 5m, 50% manual"
    deployment-controller.io/checks: "error-rate < 1%, latency-p99 < 500ms"
spec:
  replicas: 4
  strategy:
    rollingUpdate: {maxSurge: 50%, maxUnavailable: 0}
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: settings
          configMap: {name: settings}
      containers:
        - name: orders
          image: orders
          ports:
            - {name: http, containerPort: 8080}
          volumeMounts:
            - {name: settings, mountPath: /etc/orders, readOnly: true}
          readinessProbe:
            httpGet: {port: http}
          # Callers hear of a pod's deletion a little later than the kubelet does.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: orders
spec:
  selector: {app: orders}
  ports:
    - {port: 80, targetPort: http}
