kube_program(deployment-controller app::analysis app::cli app::commands app::controller app::notify kube::runtime app::preflight app::snapshot glog::glog)

# GnuTLS looks this up as it is loaded; see footprint.cc.
target_link_options(deployment-controller PRIVATE LINKER:--export-dynamic-symbol=_gnutls_global_init_skip)

target_compile_options(deployment-controller PRIVATE ${KUBE_OPTIMIZE_FOR_SIZE})
