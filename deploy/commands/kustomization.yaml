# Optional: a role for the people and pipelines that may promote, abort and retry a canary.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
