# Beside the built-in controller: says why rollouts are stuck, and can undo them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - ../leader-election
  - role.yaml
  - workload.yaml
