carom_tests(cli carom_simulation nlohmann_json::nlohmann_json)
add_dependencies(cli_tests carom)
