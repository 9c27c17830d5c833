kube_test(rollout test_fixtures)
