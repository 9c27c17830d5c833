kube_add_subdirectories(pkg/notify)
app_package(notify PUBLIC app::controller_ports app::notify_sinks app::settings kube::client kube::metrics
            PRIVATE kube::abseil kube::io nlohmann_json::nlohmann_json)
