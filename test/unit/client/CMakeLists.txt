kube_test(client app::test_scripted nlohmann_json::nlohmann_json)
