app_package(simulation_model PUBLIC app::controller)
target_include_directories(app_simulation_model PUBLIC "${PROJECT_SOURCE_DIR}")
