kube_test(integration kube::cache kube::events app::test_support)
add_dependencies(integration_test sample-controller)
