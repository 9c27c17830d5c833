kube_package(simulation_model PUBLIC kube::controller)
target_include_directories(kube_simulation_model PUBLIC "${PROJECT_SOURCE_DIR}")
