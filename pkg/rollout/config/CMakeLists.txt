app_package(rollout_config PUBLIC app::rollout_identity)
