carom_tests(release carom_oracle carom_simulation fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(release_tests carom)
