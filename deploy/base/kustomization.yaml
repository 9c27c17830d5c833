# What every mode shares. Apply the folder of a mode, such as ../coexist, and never this one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - account.yaml
  - service.yaml
