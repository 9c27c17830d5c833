app_package(diagnosis PUBLIC app::rollout)
