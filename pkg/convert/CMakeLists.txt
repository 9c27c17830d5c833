# kubectl's YAML reader is a port of libyaml, so the two agree on what a file says. Unlike yaml-cpp,
# libyaml also tells how each value was written, and works without a tree of its own.
find_library(LIBYAML_ARCHIVE libyaml.a REQUIRED)

app_package(convert PUBLIC kube::util
            PRIVATE app::analysis kube::io kube::abseil "${LIBYAML_ARCHIVE}")
