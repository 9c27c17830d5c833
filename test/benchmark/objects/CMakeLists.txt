app_package(benchmark_objects PUBLIC app::rollout)
target_include_directories(app_benchmark_objects PUBLIC "${PROJECT_SOURCE_DIR}")
