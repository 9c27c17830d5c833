find_package(gflags REQUIRED)

kube_test(cli app::cli gflags glog::glog)
