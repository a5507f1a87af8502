carom_tests(report carom_report carom_io nlohmann_json::nlohmann_json)
add_dependencies(report_tests carom)
