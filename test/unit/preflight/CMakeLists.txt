kube_test(preflight app::preflight app::test_support)
