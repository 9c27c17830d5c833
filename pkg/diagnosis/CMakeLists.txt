kube_package(diagnosis PUBLIC kube::apps)
