add_test(NAME alert_rules COMMAND promtool test rules "${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yaml")
add_test(NAME manifests COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manifests_test.sh" "${PROJECT_VERSION}")
