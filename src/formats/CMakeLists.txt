find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(pugixml REQUIRED)

carom_layer(formats)
target_link_libraries(carom_formats PRIVATE fmt::fmt ICU::uc LibArchive::LibArchive pugixml::pugixml)
