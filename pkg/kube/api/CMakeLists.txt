kube_package(api PUBLIC kube::util PRIVATE kube::abseil)
