# What every mode shares. Apply ../manage, ../observe or ../shadow, never this folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - account.yaml
  - service.yaml
  - workload.yaml
