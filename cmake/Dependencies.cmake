# What several packages share. A library that one package uses is found in that package.
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(glog REQUIRED)
find_package(nlohmann_json REQUIRED)
