# In the place of the built-in controller, which must be off: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - ../leader-election
  - role
  - workload.yaml
