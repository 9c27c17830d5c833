# Beside the built-in controller: says why rollouts are stuck, and can undo them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
labels:
  - pairs:
      app.kubernetes.io/name: deployment-controller
resources:
  - ../base
  - role.yaml
components:
  - ../leader-election
patches:
  - target:
      kind: Deployment
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=observe}
