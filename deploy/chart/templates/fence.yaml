{{- if eq .Values.mode "coexist" }}
{{- $metadata := dict "root" . "name" "deployment-controller-fence" "cluster" true "component" "fence" }}
# The fence keeps the built-in Deployment controller out of the namespaces that are labelled
# deployment-controller.io/managed=true. Elsewhere it keeps that controller away from each
# Deployment that the daemon has marked as held. The daemon finds both objects by their name.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "deployment-controller.metadata" $metadata }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      # The built-in controller must always be able to start the cluster's own components and the
      # daemon. So this list must have the daemon's namespace, wherever you move the daemon.
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ list "kube-system" .Release.Namespace | uniq | toJson }}
    resourceRules:
      - {apiGroups: [apps], apiVersions: ["*"], resources: [deployments, deployments/status, replicasets], operations: [CREATE, UPDATE, DELETE]}
      - {apiGroups: ["", events.k8s.io], apiVersions: ["*"], resources: [events], operations: [CREATE, UPDATE]}
  matchConditions:
    # This is the built-in controller's account. Ours is deployment-controller-daemon.
    # Do not add system:kube-controller-manager. Where the built-in controller writes under that
    # name, so does the garbage collector, which must be able to delete ReplicaSets.
    - name: built-in-controller
      expression: request.userInfo.username == "system:serviceaccount:kube-system:deployment-controller"
  variables:
    - name: mark
      expression: "'deployment-controller.io/held'"
    # A mark begins with the UID of the Deployment that it is for. The built-in controller copies a
    # Deployment's annotations to each ReplicaSet that it creates, and with them the mark.
    - name: marked
      expression: |
        [object, oldObject].exists(each, each != null &&
          has(each.metadata.annotations) && variables.mark in each.metadata.annotations &&
          (request.kind.kind == 'Deployment' ?
            has(each.metadata.uid) && each.metadata.annotations[variables.mark].startsWith(each.metadata.uid) :
            has(each.metadata.ownerReferences) && each.metadata.ownerReferences.exists(owner,
              each.metadata.annotations[variables.mark].startsWith(owner.uid))))
  validations:
    - expression: |
        !('deployment-controller.io/managed' in namespaceObject.metadata.labels) ||
          namespaceObject.metadata.labels['deployment-controller.io/managed'] != 'true'
      reason: Forbidden
      message: this namespace is labelled deployment-controller.io/managed=true, so the built-in Deployment controller may not write here
    - expression: "!variables.marked"
      reason: Forbidden
      message: this Deployment is marked deployment-controller.io/held, so the built-in Deployment controller may not write to it
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "deployment-controller.metadata" $metadata }}
spec:
  policyName: deployment-controller-fence
  validationActions: [Deny]
{{- end }}
