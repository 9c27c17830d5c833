# Beside the built-in controller: writes nothing, and reports where it would have acted otherwise.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - role.yaml
  - workload.yaml
