kube_package(api PUBLIC kube::util)
