kube_test(cache kube::cache)
