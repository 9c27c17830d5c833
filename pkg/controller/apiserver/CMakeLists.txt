app_package(controller_apiserver PUBLIC app::controller_ports kube::cache
            PRIVATE app::snapshot nlohmann_json::nlohmann_json)
