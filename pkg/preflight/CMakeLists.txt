app_package(preflight PUBLIC app::mode kube::client kube::metrics
             PRIVATE app::analysis app::apps app::explain app::notify_sinks app::traffic kube::io kube::abseil
                     glog::glog nlohmann_json::nlohmann_json OpenSSL::Crypto)
