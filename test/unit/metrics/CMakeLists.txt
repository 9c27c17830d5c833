kube_test(metrics kube::metrics)
