kube_program(simulation_test app::simulation_model glog::glog)
if(KUBE_SANITIZE)
  # A history takes four times as long there, and the ordinary build plays the others.
  add_test(NAME simulation COMMAND simulation_test 500)
else()
    # Two halves, so that they can share the cores.
  add_test(NAME simulation COMMAND simulation_test)
  add_test(NAME simulation.more COMMAND simulation_test 1000 1000)
endif()
