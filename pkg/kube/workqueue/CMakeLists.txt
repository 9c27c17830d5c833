kube_package(workqueue PUBLIC kube::util PRIVATE kube::api)
