kube_package(cache PUBLIC kube::api kube::client kube::util PRIVATE glog::glog)
