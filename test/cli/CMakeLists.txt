find_package(gflags REQUIRED)

kube_test(cli kube::cli gflags glog::glog)
