kube_package(leaderelection PUBLIC kube::client kube::util
             PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
