kube_test(sim_kubelet kube::lifecycle)
