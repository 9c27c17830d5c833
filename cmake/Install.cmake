# Two components: "daemon", and "library" for find_package(kube).

include(CMakePackageConfigHelpers)

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/kube")

foreach(package IN LISTS KUBE_INSTALLED_PACKAGES)
  install(TARGETS kube_${package} EXPORT kube COMPONENT library)
  install(DIRECTORY pkg/kube/${package} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/kube"
          COMPONENT library FILES_MATCHING PATTERN "*.h" PATTERN internal EXCLUDE
          PATTERN http_client.h EXCLUDE PATTERN token_bucket.h EXCLUDE)
endforeach()
install(TARGETS kube_io kube_abseil EXPORT kube COMPONENT library)
install(EXPORT kube NAMESPACE kube:: FILE kubeTargets.cmake DESTINATION "${config_dir}"
        COMPONENT library)

list(TRANSFORM KUBE_RUNTIME_PACKAGES PREPEND kube_ OUTPUT_VARIABLE runtime_targets)
install(TARGETS ${runtime_targets} EXPORT kube_runtime COMPONENT library)
install(EXPORT kube_runtime NAMESPACE kube:: FILE kubeRuntimeTargets.cmake DESTINATION "${config_dir}"
        COMPONENT library)
install(DIRECTORY pkg/kube/runtime DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/kube"
        COMPONENT library FILES_MATCHING PATTERN "*.h" PATTERN internal EXCLUDE)
# An installed header is a promise to its users, so the other headers of these two packages stay private.
install(FILES pkg/kube/events/recorder.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/kube/events"
        COMPONENT library)
install(FILES pkg/kube/metrics/address.h pkg/kube/metrics/registry.h pkg/kube/metrics/server.h
        DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/kube/metrics" COMPONENT library)

if(KUBE_TRANSPORT STREQUAL "curl")
  set(transport_package CURL)
else()
  set(transport_package cpprestsdk)
endif()
configure_package_config_file(cmake/kubeConfig.cmake.in kubeConfig.cmake
                              INSTALL_DESTINATION "${config_dir}")
write_basic_package_version_file(kubeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/kubeConfig.cmake" "${PROJECT_BINARY_DIR}/kubeConfigVersion.cmake"
        DESTINATION "${config_dir}" COMPONENT library)
install(DIRECTORY cmd/sample-controller COMPONENT library
        DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/libkube-dev/examples")

if(KUBE_BUILD_DAEMON)
  install(TARGETS deployment-controller kubectl-deploy COMPONENT daemon)
  install(PROGRAMS cmd/kubectl-deploy/kubectl_complete-deploy TYPE BIN COMPONENT daemon)
  install(FILES cmd/kubectl-deploy/completion.bash RENAME kubectl-deploy COMPONENT daemon
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install(FILES cmd/kubectl-deploy/completion.zsh RENAME _kubectl-deploy COMPONENT daemon
          DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
  install(DIRECTORY deploy DESTINATION "${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME}" COMPONENT daemon)
  install(DIRECTORY docs TYPE DOC COMPONENT daemon)
  install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT daemon)
endif()
