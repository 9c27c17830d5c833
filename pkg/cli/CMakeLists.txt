find_package(gflags REQUIRED)

kube_package(cli PUBLIC kube::preflight PRIVATE kube::leaderelection gflags glog::glog)
set_source_files_properties(
  version.cc PROPERTIES COMPILE_DEFINITIONS
  "KUBE_VERSION=\"${PROJECT_VERSION}\";KUBE_TRANSPORT_NAME=\"${KUBE_TRANSPORT}\"")
