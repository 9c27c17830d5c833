kube_test(controller test_fixtures app::controller)
