file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(carom ${sources})
carom_compile_settings(carom)
carom_batch_sources(carom)
set_target_properties(carom PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
carom_optimise_lightly(carom)
target_link_libraries(carom PRIVATE
  carom_simulation
  carom_bench
  carom_report
  carom_sweep
  carom_formats CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
