kube_package(explain PUBLIC kube::controller PRIVATE nlohmann_json::nlohmann_json)
