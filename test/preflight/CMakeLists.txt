kube_test(preflight kube::preflight kube::test_support)
