# Customers reach this service through the route, so a step's size is a share of their requests.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  annotations:
    deployment-controller.io/group: shop
    deployment-controller.io/config: all
    deployment-controller.io/route: httproute/storefront
    deployment-controller.io/canary: "10% 5m, 50% manual"
    deployment-controller.io/checks: "error-rate < 1%, latency < 1.5x"
spec:
  replicas: 4
  strategy:
    rollingUpdate: {maxSurge: 50%, maxUnavailable: 0}
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: storefront
          image: storefront
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: settings}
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
  name: storefront
spec:
  selector: {app: storefront}
  ports:
    - {port: 80, targetPort: http}
