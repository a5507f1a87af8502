find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)

carom_layer(formats)
target_link_libraries(carom_formats PRIVATE fmt::fmt ICU::uc LibArchive::LibArchive)
