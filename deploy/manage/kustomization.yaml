# In the place of the built-in controller, which must be off: see docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
labels:
  - pairs:
      app.kubernetes.io/name: deployment-controller
resources:
  - ../base
  - role
components:
  - ../leader-election
patches:
  # As a Deployment it would wait for itself to start it.
  - target:
      kind: Deployment
    options:
      allowKindChange: true
    patch: |
      - {op: replace, path: /kind, value: StatefulSet}
      - {op: add, path: /spec/serviceName, value: deployment-controller}
      - {op: add, path: /spec/podManagementPolicy, value: Parallel}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=manage}
      - {op: add, path: /spec/template/spec/priorityClassName, value: system-cluster-critical}
      - op: add
        path: /spec/template/spec/tolerations
        value:
          - {key: CriticalAddonsOnly, operator: Exists}
          - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
