kube_test(diagnosis test_fixtures app::diagnosis)
