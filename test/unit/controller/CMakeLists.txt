kube_test(controller test_fixtures app::controller nlohmann_json::nlohmann_json)
