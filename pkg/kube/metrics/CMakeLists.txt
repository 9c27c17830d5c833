find_package(prometheus-cpp CONFIG REQUIRED)
# The two halves of libevent that evhttp needs. Debian ships no CMake package for them.
find_library(LIBEVENT_CORE event_core REQUIRED)
find_library(LIBEVENT_EXTRA event_extra REQUIRED)

kube_package(metrics PUBLIC kube::util kube::workqueue
             PRIVATE kube::io glog::glog prometheus-cpp::core
                     "$<BUILD_INTERFACE:${LIBEVENT_EXTRA};${LIBEVENT_CORE}>"
                     "$<INSTALL_INTERFACE:event_extra;event_core>")
