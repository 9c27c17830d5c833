app_package(rollout_status PUBLIC app::rollout_config app::rollout_release)
