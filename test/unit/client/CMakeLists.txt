kube_test(client app::test_scripted kube::io nlohmann_json::nlohmann_json)
