kube_test(client kube::test_scripted)
