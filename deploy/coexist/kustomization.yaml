# Beside the built-in controller: manages the namespaces labelled deployment-controller.io/managed=true,
# and observes the others. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
labels:
  - pairs:
      app.kubernetes.io/name: deployment-controller
resources:
  - ../base
  - ../manage/role
  - fence.yaml
components:
  - ../leader-election
patches:
  - target:
      kind: Deployment
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mode=coexist}
      - {op: add, path: /spec/template/spec/priorityClassName, value: system-cluster-critical}
  # The daemon manages a namespace only while it can see that the fence is up.
  - target:
      kind: ClusterRole
    patch: |
      - op: add
        path: /rules/-
        value:
          apiGroups: [admissionregistration.k8s.io]
          resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
          resourceNames: [deployment-controller-fence]
          verbs: [get, list, watch]
