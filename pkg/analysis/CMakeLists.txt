app_package(analysis PUBLIC app::rollout_planner app::settings kube::client kube::metrics kube::workqueue
            PRIVATE kube::io kube::abseil glog::glog nlohmann_json::nlohmann_json)
