kube_test(explain test_fixtures app::explain)
