# Prometheus rules. Scrape every replica, ready or not, as job="deployment-controller" and with
# honor_labels. For the Prometheus Operator, this file is the `spec` of a PrometheusRule.
# Each runbook_url is a path in the manual. Put the address of your copy in front of it.
groups:
  - name: deployment-rollouts
    rules:
      - alert: DeploymentStalled
        # Without `instance` and `reason`, so that neither a failover nor a new cause restarts the wait.
        expr: max by (namespace, deployment) (deployment_controller_deployment_stalled) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Deployment {{ $labels.namespace }}/{{ $labels.deployment }} is stalled.
          description: To see why, run kubectl deploy explain -n {{ $labels.namespace }} {{ $labels.deployment }}
          runbook_url: docs/runbook.md#deploymentstalled

      - alert: DeploymentFailed
        # It fires for as long as the Deployment is past its deadline, its canary is aborted, or its
        # last release has failed.
        expr: max by (namespace, deployment, reason) (deployment_controller_deployment_failed) == 1
        labels:
          severity: warning
        annotations:
          summary: "The last release of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} has failed: {{ $labels.reason }}."
          description: To see why, run kubectl deploy explain -n {{ $labels.namespace }} {{ $labels.deployment }}
          runbook_url: docs/runbook.md#deploymentfailed

      - alert: DeploymentRolloutTimedOut
        # Unlike DeploymentFailed, it also tells of a failure that was rolled back between two scrapes.
        expr: max by (namespace, deployment) (deployment_controller_deployment_timed_out_recently) == 1
        labels:
          severity: warning
        annotations:
          summary: A rollout of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} timed out or was aborted in the last 15 minutes.
          description: To see why, run kubectl deploy explain -n {{ $labels.namespace }} {{ $labels.deployment }}
          runbook_url: docs/runbook.md#deploymentrollouttimedout

      - alert: DeploymentRecovered
        expr: max by (namespace, deployment, action) (deployment_controller_deployment_recovered_recently) == 1
        labels:
          severity: info
        annotations:
          summary: "A failed rollout of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} was answered by on-failure: {{ $labels.action }}."
          description: The last good revision serves again.
          runbook_url: docs/runbook.md#deploymentrecovered

      - alert: DeploymentAwaitsPromotion
        # The daemon keeps this time through a failover, so the rule needs no wait of its own.
        expr: max by (namespace, deployment) (deployment_controller_canary_gate_wait_seconds) > 4 * 3600
        labels:
          severity: info
        annotations:
          summary: The canary of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} has waited {{ $value | humanizeDuration }} for a promotion.
          description: To see its plan, run kubectl deploy explain -n {{ $labels.namespace }} {{ $labels.deployment }}
          runbook_url: docs/runbook.md#deploymentawaitspromotion

  - name: deployment-controller
    rules:
      - alert: DeploymentControllerDown
        expr: absent(up{job="deployment-controller"} == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of deployment-controller answers.
          description: The Deployments that it manages neither roll nor scale. Their pods keep running.
          runbook_url: docs/runbook.md#deploymentcontrollerdown

      - alert: DeploymentControllerHasNoLeader
        expr: max(leader_election_master_status{job="deployment-controller"}) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica of deployment-controller holds the Lease.
          description: Check that it reaches the apiserver and may update the Lease. Its log says which.
          runbook_url: docs/runbook.md#deploymentcontrollerhasnoleader

      - alert: DeploymentControllerFenceDown
        expr: max(deployment_controller_fence_up) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The fence is down, so deployment-controller manages no namespace.
          description: The built-in controller releases new versions without their canary plans. Apply the fence again.
          runbook_url: docs/runbook.md#deploymentcontrollerfencedown

      - alert: DeploymentControllerYielding
        expr: max(deployment_controller_other_controller_active) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Another Deployment controller is active, so this one has stopped writing.
          description: In manage mode, turn the built-in controller off. In coexist mode, run preflight to check the fence.
          runbook_url: docs/runbook.md#deploymentcontrolleryielding

      - alert: DeploymentControllerReconcilesFailing
        expr: |
          sum(rate(deployment_controller_reconciles_total{result="error"}[10m]))
            / sum(rate(deployment_controller_reconciles_total[10m])) > 0.25
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of reconciles fail."
          description: The leader's log names the Deployments and quotes the errors.
          runbook_url: docs/runbook.md#deploymentcontrollerreconcilesfailing

      - alert: DeploymentControllerFallingBehind
        expr: max(min_over_time(workqueue_depth{job="deployment-controller", name="deployment"}[5m])
          and on (instance) leader_election_master_status{job="deployment-controller"} == 1) > 100
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: At least {{ $value }} Deployments are waiting for a worker.
          description: Raise --kube-api-qps if requests wait for the rate limit, else --concurrent-deployment-syncs.
          runbook_url: docs/runbook.md#deploymentcontrollerfallingbehind

      - alert: DeploymentControllerSinkFailing
        expr: |
          max by (sink) (deployment_controller_notification_wait_seconds) > 300
            or sum by (sink) (increase(deployment_controller_notifications_total{result=~"rejected|expired|overflow"}[15m])) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Notifications to the sink {{ $labels.sink }} are late or lost.
          description: Releases go on, but nobody may hear of a gate or a failure. The leader's log says what the sink answers.
          runbook_url: docs/runbook.md#deploymentcontrollersinkfailing

      - alert: DeploymentControllerShadowDisagrees
        expr: max(deployment_controller_shadow_disagreements) > 0
        for: 5m
        labels:
          severity: info
        annotations:
          summary: In shadow mode, the plan differs from the cluster for {{ $value }} Deployments.
          description: The log names them. Understand each before you switch to manage mode.
          runbook_url: docs/runbook.md#deploymentcontrollershadowdisagrees
