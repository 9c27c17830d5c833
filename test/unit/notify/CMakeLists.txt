kube_test(notify app::notify app::test_scripted nlohmann_json::nlohmann_json)
