carom_layer(bench)
target_link_libraries(carom_bench PUBLIC carom_simulation PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
