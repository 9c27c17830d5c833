{{- if .Values.admissionPolicy.enabled }}
{{- $metadata := dict "root" . "name" "deployment-controller-senders" "cluster" true }}
# Refuses a promote, abort or retry in somebody else's name. It must read a command as
# pkg/rollout/records/canary_command.cc does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "deployment-controller.metadata" $metadata }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [replicasets, replicasets/status], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: has-a-command
      expression: has(object.metadata.annotations) && 'deployment-controller.io/canary-command' in object.metadata.annotations
  variables:
    - name: key
      expression: "'deployment-controller.io/canary-command'"
    - name: command
      expression: object.metadata.annotations[variables.key]
    - name: unchanged
      expression: |
        oldObject != null && has(oldObject.metadata.annotations) && variables.key in oldObject.metadata.annotations &&
          oldObject.metadata.annotations[variables.key] == variables.command
    # The second part is the sender's name. Older plugins send none.
    - name: parts
      expression: variables.command.split(' user=', 2)
    - name: named
      expression: size(variables.parts) == 2 && variables.parts[1] != ''
    # The daemon obeys and records no other command. So its own answers pass, and so do the copies that
    # the built-in controller takes from a Deployment after `kubectl rollout undo`.
    - name: pending
      expression: variables.command.startsWith(object.metadata.name + '/') && variables.parts[0].contains('outcome=pending')
  validations:
    - expression: variables.unchanged || !variables.pending || !variables.named || variables.parts[1] == request.userInfo.username
      reason: Forbidden
      # The apiserver drops a message that has a line break.
      messageExpression: |
        'the command names the user "' + variables.parts[1].findAll('[^\\r\\n]+').join(' ') +
          '", but comes from "' + request.userInfo.username + '"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "deployment-controller.metadata" $metadata }}
spec:
  policyName: deployment-controller-senders
  validationActions: [Deny]
{{- end }}
