# Too slow for CTest: hack/test-scale.sh runs it.
kube_program(benchmark_scale kube::benchmark_objects kube::test_support)
