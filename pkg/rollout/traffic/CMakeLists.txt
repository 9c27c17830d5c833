app_package(rollout_traffic PUBLIC app::rollout_group)
