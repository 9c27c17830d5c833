kube_test(sim_kubelet app::lifecycle)
