app_package(settings PUBLIC kube::io kube::metrics PRIVATE kube::abseil glog::glog)
