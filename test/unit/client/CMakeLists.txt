kube_test(client app::test_scripted)
