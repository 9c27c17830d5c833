kube_program(simulation_test kube::simulation_model)
add_test(NAME simulation COMMAND simulation_test)
