app_package(diagnosis PUBLIC app::apps)
