kube_program(deployment-controller kube::cli kube::controller kube::explain kube::leaderelection kube::preflight glog::glog)
