add_test(NAME manual_links COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/links_test.py")
set_tests_properties(manual_links PROPERTIES LABELS quick)
add_test(NAME manual_examples COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/examples_test.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
