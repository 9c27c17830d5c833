kube_package(leaderelection PUBLIC kube::client kube::util
             PRIVATE glog::glog $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
