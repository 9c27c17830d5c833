find_package(benchmark REQUIRED)

# Not for CTest: hack/benchmark.sh micro runs it.
kube_program(benchmark_micro benchmark::benchmark_main app::benchmark_objects kube::workqueue)
