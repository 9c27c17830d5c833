kube_test(leaderelection kube::leaderelection glog::glog nlohmann_json::nlohmann_json)
