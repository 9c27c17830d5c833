# Optional, beside manage or coexist: the rights for releases of ConfigMaps, in every namespace. The
# folder role is for single namespaces. See docs/configuration.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role
  - binding.yaml
