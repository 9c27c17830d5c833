# Builds as a part of this repository, and also alone, against the installed library.
cmake_minimum_required(VERSION 3.25)
project(sample-controller LANGUAGES CXX)

if(NOT TARGET kube::cache)
  find_package(kube 0.1 REQUIRED)
endif()
find_package(glog REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(sample-controller main.cc)
target_link_libraries(sample-controller PRIVATE kube::cache kube::client kube::leaderelection
                      kube::workqueue glog::glog nlohmann_json::nlohmann_json)
