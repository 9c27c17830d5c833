kube_package(preflight PUBLIC kube::client kube::metrics
             PRIVATE glog::glog nlohmann_json::nlohmann_json OpenSSL::Crypto)
