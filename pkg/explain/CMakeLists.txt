app_package(explain PUBLIC app::diagnosis app::snapshot PRIVATE nlohmann_json::nlohmann_json)
