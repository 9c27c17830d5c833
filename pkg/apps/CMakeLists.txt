app_package(apps PUBLIC kube::api PRIVATE OpenSSL::Crypto nlohmann_json::nlohmann_json)
