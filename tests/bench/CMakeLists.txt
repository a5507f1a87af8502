carom_tests(bench carom_engine nlohmann_json::nlohmann_json)
add_dependencies(bench_tests carom)
