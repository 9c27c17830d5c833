app_package(rollout_status PUBLIC app::rollout_release)
