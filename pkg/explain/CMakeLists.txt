app_package(explain PUBLIC app::diagnosis PRIVATE nlohmann_json::nlohmann_json)
