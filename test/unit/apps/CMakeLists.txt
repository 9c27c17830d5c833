kube_test(apps test_fixtures)
