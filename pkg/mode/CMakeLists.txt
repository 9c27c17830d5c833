app_package(mode PUBLIC kube::util)
