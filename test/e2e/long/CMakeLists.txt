# Too slow for CTest: hack/soak.sh and hack/test-upgrade.sh run these.
kube_program(long_test GTest::gtest_main app::test_support)
add_dependencies(long_test deployment-controller sim-kubelet)
