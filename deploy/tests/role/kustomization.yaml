# The role alone, which grants nothing yet. Bind it in each namespace whose plans have tests:
#
#   kubectl -n shop create rolebinding deployment-controller-tests \
#     --clusterrole=deployment-controller-tests --serviceaccount=kube-system:deployment-controller-daemon
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
