app_package(rollout_group PUBLIC app::rollout_revisions)
