carom_layer(report)
carom_optimise_lightly(carom_report)
target_link_libraries(carom_report PRIVATE carom_io carom_setup carom_simulation fmt::fmt nlohmann_json::nlohmann_json)
