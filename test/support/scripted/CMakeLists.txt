# For the client's own tests. Only TempDir is taken from test/support/cluster, which is slow to compile.
app_package(test_scripted PUBLIC kube::client OpenSSL::SSL glog::glog PRIVATE kube::abseil)
target_sources(app_test_scripted PRIVATE ../cluster/files.cc)
target_include_directories(app_test_scripted PUBLIC "${PROJECT_SOURCE_DIR}")
