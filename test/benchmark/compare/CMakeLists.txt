find_package(gflags REQUIRED)

# Not for CTest: hack/benchmark.sh runs it.
kube_program(benchmark_compare gflags app::benchmark_objects app::test_support)
