find_package(prometheus-cpp CONFIG REQUIRED)
# The two halves of libevent that evhttp needs. Debian ships no CMake package for them.
find_library(LIBEVENT_CORE event_core REQUIRED)
find_library(LIBEVENT_EXTRA event_extra REQUIRED)

kube_package(metrics PUBLIC kube::util kube::workqueue
             PRIVATE glog::glog prometheus-cpp::core ${LIBEVENT_EXTRA} ${LIBEVENT_CORE})
