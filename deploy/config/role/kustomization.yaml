# The role alone, which grants nothing yet. Bind it in each namespace that releases ConfigMaps:
#
#   kubectl -n shop create rolebinding deployment-controller-config \
#     --clusterrole=deployment-controller-config --serviceaccount=kube-system:deployment-controller-daemon
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
