kube_test(snapshot test_fixtures app::snapshot)
