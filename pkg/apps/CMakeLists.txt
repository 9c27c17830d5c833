app_package(apps PUBLIC kube::api PRIVATE OpenSSL::Crypto)
