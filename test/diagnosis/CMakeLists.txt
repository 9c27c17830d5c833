kube_test(diagnosis test_fixtures kube::diagnosis)
