app_package(controller
             PUBLIC kube::cache app::diagnosis kube::events kube::metrics app::mode app::rollout kube::workqueue
             PRIVATE glog::glog nlohmann_json::nlohmann_json)
