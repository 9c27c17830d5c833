kube_test(leaderelection kube::leaderelection nlohmann_json::nlohmann_json)
