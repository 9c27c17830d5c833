# One program, run as several CTest tests so that they can share the cores. Each starts one control
# plane for all its cases.
kube_program(e2e_test GTest::gtest_main app::test_support)
add_dependencies(e2e_test deployment-controller kubectl-deploy sim-kubelet)

set(stalls "Stall.*:Annotation.*:Monitoring.*")
set(commands "Explain.*:Watch.*:Plugin.*:Commands.*")
set(recoveries "Cause.*:Recovery.*")
set(faults "Network*:Outage.*:Tenants.*")
set(credentials "Credentials.*")
set(failover "Failover.*:Rival.*")
set(canaries "Canary.*:HelmRelease.*")
set(checks "Checks.*:Examples.*")
set(traffic "Traffic.*")
set(routes "Routes.*:Testers.*")
set(config "Config.*:Group.*")
set(pipelines "Jobs.*:History.*:Telling.*:Moving.*")
set(coexist "Coexist.*")
set(leaving "Leaving.*")
# This part has every suite that is named nowhere else.
set(rollouts "-${stalls}:${commands}:${recoveries}:${faults}:${credentials}:${failover}:${canaries}:${checks}:${coexist}:${leaving}:${traffic}:${routes}:${config}:${pipelines}")

foreach(part IN ITEMS faults commands canaries checks traffic routes config pipelines coexist leaving failover credentials stalls recoveries rollouts)
  add_test(NAME e2e.${part} COMMAND e2e_test "--gtest_filter=${${part}}")
endforeach()
