{{- if .Values.admissionPolicy.enabled }}
{{- $metadata := dict "root" . "name" "deployment-controller-annotations" "cluster" true }}
{{- /* These are parts of the patterns below, which are matched against lower case. */}}
{{- $number := `([0-9]+[.]?[0-9]*|[.][0-9]+)` }}
{{- $unit := `(ns|us|\u00b5s|\u03bcs|ms|s|m|h)` }}
{{- $duration := printf `(0|(%s%s)+)` $number $unit }}
{{- $subdomain := `[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*` }}
{{- $parameter := `[a-z][a-z0-9_]{0,31}[[:space:]]*=[[:space:]]*[a-z0-9_:.-]{1,128}` }}
# Refuses the annotations that the daemon would ignore with a Warning. It must accept all that
# policy.cc, canary_plan.cc and the files *_setting.cc in pkg/rollout/records, and
# pkg/analysis/limit.cc accept.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "deployment-controller.metadata" $metadata }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: has-annotations
      expression: has(object.metadata.annotations)
  variables:
    - name: prefix
      expression: "'deployment-controller.io/'"
    # Our keys that this request adds or changes, without their prefix. A mistake that is already
    # stored must not block other edits.
    - name: changed
      expression: |
        object.metadata.annotations.filter(key, key.startsWith(variables.prefix) &&
          !(oldObject != null && has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations &&
            oldObject.metadata.annotations[key] == object.metadata.annotations[key])
        ).map(key, key.substring(size(variables.prefix)))
    # Of those, the ones that are not turned off by the word none.
    - name: set
      expression: |
        variables.changed.filter(name,
          !object.metadata.annotations[variables.prefix + name].lowerAscii().matches('^[[:space:]]*none[[:space:]]*$'))
    - name: settings
      expression: |
        ['canary', 'checks', 'config', 'notify', 'on-failure', 'pod-replacement-policy', 'testers'] +
          (request.kind.kind == 'Deployment' ? ['group', 'route'] : [])
    # The daemon writes these itself, and `kubectl rollout undo` copies them from a ReplicaSet to the Deployment.
    - name: records
      expression: |
        request.kind.kind != 'Deployment' ? [] :
          ['submitted-template', 'stored-template', 'good-revision', 'started-revision',
           'canary-state', 'canary-command', 'canary-checks', 'canary-proven', 'held', 'history', 'observed-config']
    - name: unknown
      expression: variables.changed.filter(name, !(name in variables.settings) && !(name in variables.records))
    - name: plan
      expression: object.metadata.annotations[variables.prefix + 'canary']
    - name: steps
      expression: |
        variables.plan.findAll('[^,\\r\\n]+').filter(step, step.matches('[^[:space:]]'))
    - name: planFits
      expression: size(bytes(variables.plan)) <= 4096 && size(variables.steps) >= 1 && size(variables.steps) <= 50
    # A step is two words: a size and a hold. CEL has no local variables, so a list of one names the words.
    # Its durations have no days, so a hold is split after those. Their sum may be up to a second too long.
    - name: badSteps
      expression: |
        variables.steps.filter(step, ![step.lowerAscii().findAll('[^[:space:]]+')].all(words,
          size(words) == 2 &&
          (words[0].matches('^(preview|0*(100([.]0*)?|[0-9]{1,2}[.]?|[0-9]{0,2}[.][0-9]0*)%)$') ||
           words[0].matches('^0*[0-9]{1,10}$') && int(words[0]) <= 2147483647) &&
          (words[1] == 'manual' ||
           words[1].matches('^job/{{ $subdomain }}$') && size(words[1]) <= size('job/') + 52 ||
           words[1].matches('^[+-]?{{ $duration }}$') &&
           duration(words[1]) >= duration('0s') && duration(words[1]) <= duration('8760h') ||
           words[1].matches('^{{ $number }}d{{ $duration }}?$') &&
           [words[1].split('d')].all(parts,
             double(parts[0]) * 86400.0 + (parts[1] == '' ? 0.0 : double(duration(parts[1]).getSeconds())) <
               365.0 * 86400.0 + 1.0))))
    - name: checks
      expression: object.metadata.annotations[variables.prefix + 'checks']
    # A comma or a line break between parentheses does not end a limit.
    - name: limits
      expression: |
        variables.checks.findAll('([(][^()]*[)]|[^,\\r\\n])+').filter(limit, limit.matches('[^[:space:]]'))
    - name: checksFit
      expression: size(bytes(variables.checks)) <= 2048 && size(variables.limits) >= 1 && size(variables.limits) <= 20
    # The second pattern finds a multiple that is not above 0. The third finds an amount that is too long.
    - name: badLimits
      expression: |
        variables.limits.filter(limit,
          !limit.lowerAscii().matches('^[ \\t]*[a-z0-9][a-z0-9_-]{0,62}[ \\t]*([(][^()]*[)][ \\t]*)?[<>][ \\t]*(-?{{ $number }}[ \\t]*[%x]?|{{ $number }}[ \\t]*(d{{ $duration }}?|{{ $unit }}({{ $number }}{{ $unit }})*))[ \\t]*$') ||
          limit.matches('[<>][ \\t]*(-.*|[0.]+[ \\t]*)[xX]') ||
          limit.matches('[<>]([ \\t]*[^ \\t%xX]){21}'))
    # To Kubernetes, 500m is a half and 64M is 64 million, so neither may pass for minutes.
    - name: quantities
      expression: |
        variables.limits.filter(limit, limit.matches('[<>][ \\t]*([0-9.]+[ \\t]*M|0*[1-9][0-9]{2}[0-9.]*[ \\t]*m)[ \\t]*$'))
    - name: badParameters
      expression: |
        variables.limits.filter(limit, !limit.lowerAscii().findAll('[(][^()]*[)]').all(list,
          list.matches('^[(][[:space:],]*({{ $parameter }}([[:space:],]+{{ $parameter }})*[[:space:],]*)?[)]$') &&
          [list.findAll('[a-z0-9_]+[[:space:]]*=').map(name, name.find('[a-z0-9_]+'))].all(names,
            size(names) <= 8 && names.all(name, names.exists_one(other, other == name)))))
    - name: route
      expression: object.metadata.annotations[variables.prefix + 'route']
    - name: routes
      expression: |
        variables.route.findAll('[^,\\r\\n]+').filter(route, route.matches('[^[:space:]]')).map(route, route.trim())
    - name: routesFit
      expression: size(bytes(variables.route)) <= 4096 && size(variables.routes) >= 1 && size(variables.routes) <= 8
    - name: badRoutes
      expression: |
        variables.routes.filter(route,
          !route.matches('^(?i:httproute|grpcroute|service)/{{ $subdomain }}$'))
    - name: config
      expression: object.metadata.annotations[variables.prefix + 'config']
    - name: configMaps
      expression: |
        variables.config.matches('^[[:space:]]*(?i:all)[[:space:]]*$') ? ['all'] :
          variables.config.findAll('[^, \\t\\r\\n]+')
    - name: badConfigMaps
      expression: |
        variables.configMaps.filter(name, size(name) > 253 || !name.lowerAscii().matches('^{{ $subdomain }}$'))
    - name: group
      expression: object.metadata.annotations[variables.prefix + 'group']
    - name: testers
      expression: object.metadata.annotations[variables.prefix + 'testers']
    - name: sinks
      expression: object.metadata.annotations[variables.prefix + 'notify'].findAll('[^, \\t\\r\\n]+')
    - name: badSinks
      expression: variables.sinks.filter(name, name == 'none' || !name.matches('^[-_.A-Za-z0-9]{1,63}$'))
  validations:
    - expression: size(variables.unknown) == 0
      messageExpression: |
        'the annotation ' + variables.prefix + variables.unknown[0] + ' is unknown; valid keys end in ' + variables.settings.join(', ')
    - expression: |
        !('on-failure' in variables.set) || object.metadata.annotations[variables.prefix + 'on-failure'] in ['restore', 'undo']
      message: deployment-controller.io/on-failure must be restore, undo or none
    - expression: |
        !('pod-replacement-policy' in variables.set) ||
          object.metadata.annotations[variables.prefix + 'pod-replacement-policy'] == 'TerminationComplete'
      message: deployment-controller.io/pod-replacement-policy must be TerminationComplete or none
    - expression: "!('canary' in variables.set) || variables.planFits"
      message: deployment-controller.io/canary must be none, or have 1 to 50 steps and at most 4096 bytes
    - expression: "!('canary' in variables.set) || !variables.planFits || size(variables.badSteps) == 0"
      messageExpression: |
        'deployment-controller.io/canary has the step "' + variables.badSteps[0].trim() +
          '", but a step is a size (2, 0.5% or 25%, up to 100%) and a hold (90s, 10m or 1d, up to 365d, manual, ' +
          'or job/NAME with the name of a CronJob)'
    - expression: "!('checks' in variables.set) || variables.checksFit"
      message: deployment-controller.io/checks must be none, or have 1 to 20 checks and at most 2048 bytes
    # The apiserver drops a message that has a line break, which a list of parameters may hold.
    - expression: "!('checks' in variables.set) || !variables.checksFit || size(variables.badLimits) == 0"
      messageExpression: |
        'deployment-controller.io/checks has the check "' + variables.badLimits[0].findAll('[^[:space:]]+').join(' ') +
          '", but a check is a name, any parameters in parentheses, < or >, and at most 20 characters for ' +
          'a number (0.3), a percentage (1%), a duration (300ms) or a multiple (1.5x)'
    - expression: "!('checks' in variables.set) || !variables.checksFit || size(variables.quantities) == 0"
      messageExpression: |
        'deployment-controller.io/checks has the check "' + variables.quantities[0].findAll('[^[:space:]]+').join(' ') +
          '", but its limit reads as a Kubernetes quantity; write a plain number (0.5) or a duration (500ms, 1h40m)'
    - expression: "!('checks' in variables.set) || !variables.checksFit || size(variables.badParameters) == 0"
      messageExpression: |
        'deployment-controller.io/checks has the check "' + variables.badParameters[0].findAll('[^[:space:]]+').join(' ') +
          '", but a check has at most 8 parameters such as bad=errors_total, each with a name of its own ' +
          'and a value of 1 to 128 letters, digits and _:.-'
    - expression: "!('route' in variables.set) || variables.routesFit"
      message: deployment-controller.io/route must be none, or have 1 to 8 names and at most 4096 bytes
    - expression: "!('route' in variables.set) || !variables.routesFit || size(variables.badRoutes) == 0"
      messageExpression: |
        'deployment-controller.io/route has "' + variables.badRoutes[0] + '", but a name is httproute/NAME, grpcroute/NAME or service/NAME'
    - expression: |
        !('route' in variables.set) || !variables.routesFit ||
          size(variables.routes.filter(route, route.lowerAscii().startsWith('service/'))) in [0, size(variables.routes)]
      message: deployment-controller.io/route may name routes or Services, but not both
    - expression: "!('config' in variables.set) || size(variables.configMaps) >= 1"
      message: deployment-controller.io/config is empty, but must be all, none, or the names of ConfigMaps
    - expression: "!('config' in variables.set) || size(variables.badConfigMaps) == 0"
      messageExpression: |
        'deployment-controller.io/config has "' + variables.badConfigMaps[0] +
          '", which no ConfigMap can be called; write all, none, or names with commas between them'
    - expression: |
        !('group' in variables.set) ||
          variables.group.matches('^[[:space:]]*[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?[[:space:]]*$')
      messageExpression: |
        'deployment-controller.io/group is "' + variables.group.findAll('[^[:space:]]+').join(' ') +
          '", but a group has one name of 1 to 63 letters, digits and -_. that begins and ends with a letter or a digit'
    - expression: |
        !('testers' in variables.set) ||
          variables.testers.matches("^[[:space:]]*[-!#$%&'*+.^_|~A-Za-z0-9]{1,256}[[:space:]]*:[[:space:]]*[ -~]*[!-~][[:space:]]*$") &&
          !variables.testers.matches('[,`]') &&
          size(variables.testers.substring(variables.testers.indexOf(':') + 1).trim()) <= 4096
      message: >-
        deployment-controller.io/testers must be none, or one header with one value and no comma, such as "x-canary: yes"
    - expression: "!('notify' in variables.set) || size(variables.sinks) >= 1 && size(variables.sinks) <= 10"
      message: deployment-controller.io/notify must be none, or the names of 1 to 10 sinks
    - expression: "!('notify' in variables.set) || size(variables.badSinks) == 0"
      messageExpression: |
        'deployment-controller.io/notify has "' + variables.badSinks[0] +
          '", which no sink can be called; write none alone, or names of up to 63 letters, digits and -_.'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "deployment-controller.metadata" $metadata }}
spec:
  policyName: deployment-controller-annotations
  validationActions: [Deny]
{{- end }}
