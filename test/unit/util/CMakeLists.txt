kube_test(util kube::util kube::api glog::glog)
