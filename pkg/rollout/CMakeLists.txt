app_package(rollout PUBLIC app::apps)
