kube_program(simulation_test kube::controller)
add_test(NAME simulation COMMAND simulation_test)
