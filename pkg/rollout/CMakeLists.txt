kube_package(rollout PUBLIC kube::apps)
