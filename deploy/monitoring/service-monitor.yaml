apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: deployment-controller
spec:
  # Gives job="deployment-controller", which the alerts and the dashboard select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: deployment-controller
  endpoints:
    - port: metrics
      interval: 30s
      # Keeps a Deployment's `namespace`, which the daemon's own would otherwise replace.
      honorLabels: true
