# Prometheus rules. Scrape every replica, ready or not, as job="deployment-controller" and with
# honor_labels. For the Prometheus Operator, this file is the `spec` of a PrometheusRule.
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
          description: To see why, run deployment-controller explain -n {{ $labels.namespace }} {{ $labels.deployment }}

      - alert: DeploymentFailed
        # It fires for as long as the Deployment is past its deadline, or its last release has failed.
        expr: max by (namespace, deployment, reason) (deployment_controller_deployment_failed) == 1
        labels:
          severity: warning
        annotations:
          summary: "The last release of Deployment {{ $labels.namespace }}/{{ $labels.deployment }} has failed: {{ $labels.reason }}."
          description: To see why, run deployment-controller explain -n {{ $labels.namespace }} {{ $labels.deployment }}

      - alert: DeploymentRolloutTimedOut
        expr: sum(increase(deployment_controller_rollouts_total{outcome="timed_out"}[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: A rollout passed its progress deadline in the last 15 minutes.
          description: Its Deployment shows ProgressDeadlineExceeded in the Progressing condition.

      - alert: DeploymentRecovered
        expr: sum by (action) (increase(deployment_controller_recoveries_total[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: "A failed rollout was answered by on-failure: {{ $labels.action }}."
          description: The last good revision serves again. The alert DeploymentFailed names the Deployment.

  - name: deployment-controller
    rules:
      - alert: DeploymentControllerDown
        expr: absent(up{job="deployment-controller"} == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of deployment-controller answers.
          description: In manage mode, Deployments neither roll nor scale. Their pods keep running.

      - alert: DeploymentControllerHasNoLeader
        expr: max(leader_election_master_status{job="deployment-controller"}) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica of deployment-controller holds the Lease.
          description: Check that it reaches the apiserver and may update the Lease. Its log says which.

      - alert: DeploymentControllerYielding
        expr: max(deployment_controller_other_controller_active) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Another Deployment controller is active, so this one has stopped writing.
          description: Add -deployment to the --controllers list of every kube-controller-manager, or use observe mode.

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

      - alert: DeploymentControllerFallingBehind
        expr: max(min_over_time(workqueue_depth{job="deployment-controller", name="deployment"}[5m])
          and on (instance) leader_election_master_status{job="deployment-controller"} == 1) > 100
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: At least {{ $value }} Deployments are waiting for a worker.
          description: Raise --kube-api-qps if requests wait for the rate limit, else --concurrent-deployment-syncs.

      - alert: DeploymentControllerShadowDisagrees
        expr: max(deployment_controller_shadow_disagreements) > 0
        for: 5m
        labels:
          severity: info
        annotations:
          summary: In shadow mode, the plan differs from the cluster for {{ $value }} Deployments.
          description: The log names them. Understand each before you switch to manage mode.
