kube_package(benchmark_objects PUBLIC kube::rollout)
target_include_directories(kube_benchmark_objects PUBLIC "${PROJECT_SOURCE_DIR}")
