apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: deployment-controller
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: deployment-controller
