carom_layer(bench)
carom_optimise_lightly(carom_bench)
target_link_libraries(carom_bench PUBLIC carom_simulation PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
