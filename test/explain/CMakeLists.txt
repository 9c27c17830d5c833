kube_test(explain test_fixtures kube::explain)
