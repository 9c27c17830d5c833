cmake_minimum_required(VERSION 3.25)
project(deployment-controller VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A replacement for Kubernetes' Deployment controller")

option(KUBE_BUILD_DAEMON "Build the programs, and not only the kube library" ${PROJECT_IS_TOP_LEVEL})
option(KUBE_BUILD_TESTS "Build the tests" OFF)
option(KUBE_WERROR "Treat warnings as errors" OFF)
set(KUBE_TRANSPORT curl CACHE STRING "The HTTP library: curl or cpprest")
set(KUBE_SANITIZE "" CACHE STRING "The value of -fsanitize, if any")

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

kube_add_subdirectories(pkg/kube)
if(KUBE_BUILD_DAEMON)
  kube_add_subdirectories(pkg)
  kube_add_subdirectories(cmd)
endif()
if(KUBE_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  kube_add_subdirectories(test)
endif()
