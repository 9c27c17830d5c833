# The tutorial is the first section of the manual's page. Its blocks of one language make one file.
set(page "${PROJECT_SOURCE_DIR}/docs/library/README.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
function(extract_from_tutorial language file)
  execute_process(COMMAND sed --quiet "/^## Getting it/q; /^```${language}$/,/^```$/ { /^```/!p }" "${page}"
                  OUTPUT_VARIABLE blocks COMMAND_ERROR_IS_FATAL ANY)
  file(CONFIGURE OUTPUT "${file}" CONTENT "@blocks@" @ONLY)
endfunction()
extract_from_tutorial(cpp "${CMAKE_CURRENT_BINARY_DIR}/greeter.cc")
extract_from_tutorial(yaml "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/greeting.yaml")
add_executable(greeter "${CMAKE_CURRENT_BINARY_DIR}/greeter.cc")
target_link_libraries(greeter PRIVATE kube::runtime)

kube_test(integration kube::runtime app::test_support)
add_dependencies(integration_test greeter sample-controller)
