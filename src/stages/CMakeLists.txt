find_package(nlohmann_json REQUIRED)

riffle_library(stages riffle_exec)
target_link_libraries(riffle_stages PRIVATE nlohmann_json::nlohmann_json)
