foreach(name IN ITEMS kubernetes_bin local_cluster_refusals)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh")
endforeach()
