# What several packages share. A library that one package uses is found in that package.
if(KUBE_STATIC_PREFIX)
  include("${CMAKE_CURRENT_LIST_DIR}/Static.cmake")
endif()
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(glog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(absl REQUIRED)

# kube::abseil is Abseil's strings and times. Our programs link its archives, which adds only the
# code that they call, whereas Debian's CMake package names the shared libraries. A project that
# uses the kube library gets Abseil from that package, so that it never holds two copies.
set(abseil_targets absl::strings absl::time)
set(abseil_in_this_build ${abseil_targets})
if(PROJECT_IS_TOP_LEVEL)
  set(abseil_in_this_build)
  foreach(name IN ITEMS time time_zone strings strings_internal int128 throw_delegate raw_logging_internal)
    find_library(ABSEIL_ARCHIVE_${name} libabsl_${name}.a REQUIRED)
    list(APPEND abseil_in_this_build "${ABSEIL_ARCHIVE_${name}}")
  endforeach()
endif()
add_library(kube_abseil INTERFACE)
add_library(kube::abseil ALIAS kube_abseil)
set_target_properties(kube_abseil PROPERTIES EXPORT_NAME abseil)
target_link_libraries(kube_abseil INTERFACE "$<BUILD_INTERFACE:${abseil_in_this_build}>"
                                            "$<INSTALL_INTERFACE:${abseil_targets}>")
