carom_tests(sweep carom_sweep carom_setup nlohmann_json::nlohmann_json)
add_dependencies(sweep_tests carom)
target_compile_definitions(sweep_tests PRIVATE CAROM_HAS_MPI=$<TARGET_EXISTS:carom_mpi>)
