find_package(pugixml REQUIRED)

carom_layer(formats)
target_link_libraries(carom_formats PRIVATE carom_base fmt::fmt pugixml::pugixml ${CAROM_TEXT_LIBRARIES})
