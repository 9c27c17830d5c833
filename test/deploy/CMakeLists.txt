add_test(NAME alert_rules COMMAND promtool test rules "${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yaml")
