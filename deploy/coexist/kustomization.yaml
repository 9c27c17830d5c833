# Beside the built-in controller: manages the namespaces labelled deployment-controller.io/managed=true,
# and observes the others. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - ../leader-election
  - role.yaml
  - workload.yaml
  - fence.yaml
