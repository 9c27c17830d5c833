find_package(gflags REQUIRED)

# Not for CTest: hack/benchmark.sh runs it.
kube_program(benchmark_compare gflags kube::benchmark_objects kube::test_support)
