# Cases for `promtool test rules`. Every series has one sample a minute.
rule_files:
  - ../../../deploy/monitoring/alerts.yaml
tests:
  - name: a stall fires through a failover and a change of reason, and a short one never does
    interval: 1m
    input_series:
      - series: deployment_controller_deployment_stalled{instance="a", namespace="shop", deployment="web", reason="Unschedulable"}
        values: 1 1 1 stale
      - series: deployment_controller_deployment_stalled{instance="b", namespace="shop", deployment="web", reason="CrashLoopBackOff"}
        values: _ _ _ 1 1 1 1 stale
      - series: deployment_controller_deployment_stalled{instance="b", namespace="shop", deployment="brief", reason="ImagePullBackOff"}
        values: _ _ _ 1 1 1 stale
    alert_rule_test:
      - {alertname: DeploymentStalled, eval_time: 4m}
      - alertname: DeploymentStalled
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, deployment: web}
            exp_annotations:
              summary: Deployment shop/web is stalled.
              description: To see why, run kubectl deploy explain -n shop web
              runbook_url: docs/runbook.md#deploymentstalled
      - {alertname: DeploymentStalled, eval_time: 9m}

  - name: a failure names its Deployment once, through a failover, until a good release
    interval: 1m
    input_series:
      - series: deployment_controller_deployment_failed{instance="a", namespace="shop", deployment="web", reason="NotReady"}
        values: 1 1 1 stale
      - series: deployment_controller_deployment_failed{instance="b", namespace="shop", deployment="web", reason="NotReady"}
        values: _ _ 1 1 stale
    alert_rule_test:
      - alertname: DeploymentFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, deployment: web, reason: NotReady}
            exp_annotations:
              summary: "The last release of Deployment shop/web has failed: NotReady."
              description: To see why, run kubectl deploy explain -n shop web
              runbook_url: docs/runbook.md#deploymentfailed
      - {alertname: DeploymentFailed, eval_time: 5m}

  - name: each aborted canary names its Deployment and its cause
    interval: 1m
    input_series:
      - series: deployment_controller_deployment_failed{namespace="shop", deployment="web", reason="AbortRequested"}
        values: 1 1 stale
      - series: deployment_controller_deployment_failed{namespace="bank", deployment="web", reason="CrashLoopBackOff"}
        values: 1 1 stale
    alert_rule_test:
      - alertname: DeploymentFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, deployment: web, reason: AbortRequested}
            exp_annotations:
              summary: "The last release of Deployment shop/web has failed: AbortRequested."
              description: To see why, run kubectl deploy explain -n shop web
              runbook_url: docs/runbook.md#deploymentfailed
          - exp_labels: {severity: warning, namespace: bank, deployment: web, reason: CrashLoopBackOff}
            exp_annotations:
              summary: "The last release of Deployment bank/web has failed: CrashLoopBackOff."
              description: To see why, run kubectl deploy explain -n bank web
              runbook_url: docs/runbook.md#deploymentfailed

  - name: a timeout and its recovery name their Deployment
    interval: 1m
    input_series:
      - series: deployment_controller_deployment_timed_out_recently{instance="a", namespace="shop", deployment="web"}
        values: 1 1 stale
      - series: deployment_controller_deployment_recovered_recently{instance="a", namespace="shop", deployment="web", action="undo"}
        values: 1 1 stale
    alert_rule_test:
      - alertname: DeploymentRolloutTimedOut
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, deployment: web}
            exp_annotations:
              summary: A rollout of Deployment shop/web timed out or was aborted in the last 15 minutes.
              description: To see why, run kubectl deploy explain -n shop web
              runbook_url: docs/runbook.md#deploymentrollouttimedout
      - alertname: DeploymentRecovered
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, deployment: web, action: undo}
            exp_annotations:
              summary: "A failed rollout of Deployment shop/web was answered by on-failure: undo."
              description: The last good revision serves again.
              runbook_url: docs/runbook.md#deploymentrecovered
      - {alertname: DeploymentRolloutTimedOut, eval_time: 3m}

  - name: a gate fires once after four hours, through a failover, until it opens
    interval: 1m
    input_series:
      - series: deployment_controller_canary_gate_wait_seconds{instance="a", namespace="shop", deployment="web"}
        values: 14280+60x4 stale
      - series: deployment_controller_canary_gate_wait_seconds{instance="b", namespace="shop", deployment="web"}
        values: _ _ _ _ 14520+60x2 stale
      - series: deployment_controller_canary_gate_wait_seconds{instance="b", namespace="shop", deployment="fresh"}
        values: 0+60x10
    alert_rule_test:
      - {alertname: DeploymentAwaitsPromotion, eval_time: 2m}
      - alertname: DeploymentAwaitsPromotion
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, deployment: web}
            exp_annotations:
              summary: The canary of Deployment shop/web has waited 4h 2m 0s for a promotion.
              description: To see its plan, run kubectl deploy explain -n shop web
              runbook_url: docs/runbook.md#deploymentawaitspromotion
      - {alertname: DeploymentAwaitsPromotion, eval_time: 8m}

  - name: the fence is down once no replica has seen it for two minutes
    interval: 1m
    input_series:
      - series: deployment_controller_fence_up{instance="a"}
        values: 0x12
      - series: deployment_controller_fence_up{instance="b"}
        values: 1 1 1 0 1 1 0 0 0 0 1 1
    alert_rule_test:
      - {alertname: DeploymentControllerFenceDown, eval_time: 3m}
      - {alertname: DeploymentControllerFenceDown, eval_time: 7m}
      - alertname: DeploymentControllerFenceDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The fence is down, so deployment-controller manages no namespace.
              description: The built-in controller releases new versions without their canary plans. Apply the fence again.
              runbook_url: docs/runbook.md#deploymentcontrollerfencedown
      - {alertname: DeploymentControllerFenceDown, eval_time: 10m}

  - name: one replica is enough, and none is not
    interval: 1m
    input_series:
      - series: up{job="deployment-controller", instance="a"}
        values: 0x20
      - series: up{job="deployment-controller", instance="b"}
        values: 1x9 0x10
    alert_rule_test:
      - {alertname: DeploymentControllerDown, eval_time: 9m}
      # Only coexist mode has a fence.
      - {alertname: DeploymentControllerFenceDown, eval_time: 9m}
      - alertname: DeploymentControllerDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of deployment-controller answers.
              description: The Deployments that it manages neither roll nor scale. Their pods keep running.
              runbook_url: docs/runbook.md#deploymentcontrollerdown

  - name: a failover is no loss of leader, and another program's leader is not ours
    interval: 1m
    input_series:
      - series: leader_election_master_status{job="deployment-controller", instance="a"}
        values: 1 1 0x10
      - series: leader_election_master_status{job="deployment-controller", instance="b"}
        values: 0 0 0 1 1 1 0x6
      - series: leader_election_master_status{job="kube-controller-manager", instance="c"}
        values: 1x12
    alert_rule_test:
      - {alertname: DeploymentControllerHasNoLeader, eval_time: 2m}
      - {alertname: DeploymentControllerHasNoLeader, eval_time: 5m}
      - alertname: DeploymentControllerHasNoLeader
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of deployment-controller holds the Lease.
              description: Check that it reaches the apiserver and may update the Lease. Its log says which.
              runbook_url: docs/runbook.md#deploymentcontrollerhasnoleader

  - name: yielding and disagreeing fire once they last
    interval: 1m
    input_series:
      - series: deployment_controller_other_controller_active{instance="a"}
        values: 0 1x10
      - series: deployment_controller_other_controller_active{instance="b"}
        values: 0x11
      - series: deployment_controller_shadow_disagreements
        values: 0 2x10
    alert_rule_test:
      - {alertname: DeploymentControllerYielding, eval_time: 5m}
      - alertname: DeploymentControllerYielding
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Another Deployment controller is active, so this one has stopped writing.
              description: In manage mode, turn the built-in controller off. In coexist mode, run preflight to check the fence.
              runbook_url: docs/runbook.md#deploymentcontrolleryielding
      - {alertname: DeploymentControllerShadowDisagrees, eval_time: 5m}
      - alertname: DeploymentControllerShadowDisagrees
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: In shadow mode, the plan differs from the cluster for 2 Deployments.
              description: The log names them. Understand each before you switch to manage mode.
              runbook_url: docs/runbook.md#deploymentcontrollershadowdisagrees

  - name: conflicts are ordinary, and errors are not
    interval: 1m
    input_series:
      - series: deployment_controller_reconciles_total{result="conflict"}
        values: 0+60x60
      - series: deployment_controller_reconciles_total{result="error"}
        values: 0x29 0+60x30
    alert_rule_test:
      - {alertname: DeploymentControllerReconcilesFailing, eval_time: 30m}
      - alertname: DeploymentControllerReconcilesFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 50% of reconciles fail.
              description: The leader's log names the Deployments and quotes the errors.
              runbook_url: docs/runbook.md#deploymentcontrollerreconcilesfailing

  - name: only the leader's queue is a backlog
    interval: 1m
    input_series:
      - series: leader_election_master_status{job="deployment-controller", instance="a"}
        values: 1x40
      - series: leader_election_master_status{job="deployment-controller", instance="b"}
        values: 0x40
      - series: workqueue_depth{job="deployment-controller", name="deployment", instance="a"}
        values: 0x19 150x20
      - series: workqueue_depth{job="deployment-controller", name="deployment", instance="b"}
        values: 900x40
    alert_rule_test:
      - {alertname: DeploymentControllerFallingBehind, eval_time: 19m}
      - alertname: DeploymentControllerFallingBehind
        eval_time: 36m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: At least 150 Deployments are waiting for a worker.
              description: Raise --kube-api-qps if requests wait for the rate limit, else --concurrent-deployment-syncs.
              runbook_url: docs/runbook.md#deploymentcontrollerfallingbehind

  - name: a sink fails when news waits for five minutes or is lost, and not in a short outage
    interval: 1m
    input_series:
      - series: deployment_controller_notification_wait_seconds{instance="a", sink="dead"}
        values: 0+60x10 0x40
      - series: deployment_controller_notification_wait_seconds{instance="a", sink="brief"}
        values: 0+60x4 0x45
      - series: deployment_controller_notifications_total{instance="a", sink="brief", result="delivered"}
        values: 0+1x50
      - series: deployment_controller_notifications_total{instance="a", sink="picky", result="rejected"}
        values: 0x19 1x30
    alert_rule_test:
      - {alertname: DeploymentControllerSinkFailing, eval_time: 5m}
      - alertname: DeploymentControllerSinkFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, sink: dead}
            exp_annotations:
              summary: Notifications to the sink dead are late or lost.
              description: Releases go on, but nobody may hear of a gate or a failure. The leader's log says what the sink answers.
              runbook_url: docs/runbook.md#deploymentcontrollersinkfailing
      - alertname: DeploymentControllerSinkFailing
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, sink: picky}
            exp_annotations:
              summary: Notifications to the sink picky are late or lost.
              description: Releases go on, but nobody may hear of a gate or a failure. The leader's log says what the sink answers.
              runbook_url: docs/runbook.md#deploymentcontrollersinkfailing
      - {alertname: DeploymentControllerSinkFailing, eval_time: 40m}
