kube_test(workqueue kube::workqueue)
