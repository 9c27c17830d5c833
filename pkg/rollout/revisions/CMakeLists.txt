app_package(rollout_revisions PUBLIC app::rollout_config app::rollout_sizing)
