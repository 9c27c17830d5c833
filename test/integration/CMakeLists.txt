kube_test(integration kube::cache kube::events kube::test_support)
add_dependencies(integration_test sample-controller)
