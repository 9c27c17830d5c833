# For the client's own tests. Only TempDir is taken from test/support, which is slow to compile.
kube_package(test_scripted PUBLIC kube::client OpenSSL::SSL glog::glog)
target_sources(kube_test_scripted PRIVATE ../support/files.cc)
target_include_directories(kube_test_scripted PUBLIC "${PROJECT_SOURCE_DIR}")
