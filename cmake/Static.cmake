# Makes the later searches find archives. SLIM_PACKAGES in hack/lib/slim.sh must name each of them.

set(CURL_DIR "${KUBE_STATIC_PREFIX}/lib/cmake/CURL")
set(prometheus-cpp_DIR "${KUBE_STATIC_PREFIX}/lib/cmake/prometheus-cpp")
set(OPENSSL_USE_STATIC_LIBS ON)
set(ZLIB_USE_STATIC_LIBS ON)
set(GFLAGS_SHARED OFF)
set(GFLAGS_NOTHREADS OFF)
find_library(LIBEVENT_CORE libevent_core.a REQUIRED)
find_library(LIBEVENT_EXTRA libevent_extra.a REQUIRED)
add_link_options(-static-libstdc++ -static-libgcc)

# Debian's CMake package names only glog's shared library. The archive needs libunwind, whose own
# archive is not position-independent. That library could also unwind exceptions, so GCC's code for
# those is taken first.
find_package(glog REQUIRED)
find_library(GLOG_ARCHIVE libglog.a REQUIRED)
set_property(TARGET glog::glog PROPERTY IMPORTED_LOCATION_RELEASE "${GLOG_ARCHIVE}")
target_link_libraries(glog::glog INTERFACE gcc_eh unwind)
target_link_options(glog::glog INTERFACE LINKER:--undefined=_Unwind_RaiseException)
