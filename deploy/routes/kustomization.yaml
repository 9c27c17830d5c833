# Optional, beside manage or coexist: the rights for plans that shift requests. See docs/traffic.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
