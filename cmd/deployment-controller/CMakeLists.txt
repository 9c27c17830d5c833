kube_program(deployment-controller kube::cli kube::controller kube::explain kube::leaderelection kube::preflight glog::glog)

# GnuTLS looks this up as it is loaded; see footprint.cc.
target_link_options(deployment-controller PRIVATE LINKER:--export-dynamic-symbol=_gnutls_global_init_skip)
