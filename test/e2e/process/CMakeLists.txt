kube_test(process app::test_support)
add_dependencies(process_test deployment-controller sample-controller sim-kubelet)
