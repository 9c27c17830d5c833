kube_test(transport app::test_scripted)

# The contract holds both transports, so the one that the library lacks is compiled in here.
if(KUBE_TRANSPORT STREQUAL "cpprest")
  kube_add_transport(transport_test curl)
elseif(NOT KUBE_SANITIZE STREQUAL "thread")
  kube_add_transport(transport_test cpprest)
endif()

# ThreadSanitizer cannot see the synchronization inside Debian's build of cpprestsdk.
if(KUBE_SANITIZE STREQUAL "thread")
  target_compile_definitions(transport_test PRIVATE KUBE_TEST_WITHOUT_CPPREST)
endif()
