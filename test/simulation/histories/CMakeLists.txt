kube_program(simulation_test app::simulation_model glog::glog)
add_test(NAME simulation COMMAND simulation_test)
