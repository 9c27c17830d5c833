kube_test(convert app::convert app::analysis)
