app_package(explain PUBLIC app::controller PRIVATE nlohmann_json::nlohmann_json)
