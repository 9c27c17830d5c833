kube_test(dashboard app::dashboard nlohmann_json::nlohmann_json)
