kube_program(simulation_test app::simulation_model)
add_test(NAME simulation COMMAND simulation_test)
