app_package(lifecycle PUBLIC kube::api nlohmann_json::nlohmann_json)
