app_package(rollout_planner PUBLIC app::rollout_history)
