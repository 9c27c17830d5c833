kube_package(controller
             PUBLIC kube::cache kube::diagnosis kube::events kube::metrics kube::rollout kube::workqueue
             PRIVATE glog::glog nlohmann_json::nlohmann_json)
