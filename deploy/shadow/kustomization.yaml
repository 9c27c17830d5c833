# Beside the built-in controller: writes nothing, and reports where it would have acted otherwise.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
labels:
  - pairs:
      app.kubernetes.io/name: deployment-controller
resources:
  - ../base
  - role.yaml
patches:
  # With no Lease there is no standby: a second replica would count every rollout twice.
  - target:
      kind: Deployment
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=shadow}
