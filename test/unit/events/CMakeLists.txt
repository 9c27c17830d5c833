kube_test(events kube::events)
