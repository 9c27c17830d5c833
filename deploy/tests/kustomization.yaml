# Optional, beside manage or coexist: the rights to run Jobs as tests, in every namespace. The
# folder role is for single namespaces. See docs/pipelines.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role
  - binding.yaml
