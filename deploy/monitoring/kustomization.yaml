# Optional, for clusters that run the Prometheus Operator. Apply it beside any mode.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-monitor.yaml
