kube_test(controller test_fixtures kube::controller)
