find_package(CURL REQUIRED)

app_package(test_support PUBLIC kube::client nlohmann_json::nlohmann_json
             PRIVATE CURL::libcurl OpenSSL::SSL Threads::Threads)
target_include_directories(app_test_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_compile_definitions(app_test_support PRIVATE KUBE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           KUBE_PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
