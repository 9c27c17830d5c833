# Too slow for CTest: hack/test-scale.sh runs it.
kube_program(benchmark_scale app::benchmark_objects app::test_support)
