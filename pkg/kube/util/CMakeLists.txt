kube_package(util PUBLIC Threads::Threads PRIVATE glog::glog)
