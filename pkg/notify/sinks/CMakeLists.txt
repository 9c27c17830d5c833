app_package(notify_sinks PUBLIC kube::util PRIVATE app::settings kube::abseil kube::api kube::io)
