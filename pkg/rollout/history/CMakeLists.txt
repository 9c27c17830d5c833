app_package(rollout_history PUBLIC app::rollout_status)
