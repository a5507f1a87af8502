find_package(ZLIB REQUIRED)

carom_layer(io)
carom_optimise_lightly(carom_io)
target_link_libraries(carom_io PUBLIC carom_engine
  PRIVATE carom_formats carom_measure carom_setup HDF5::HDF5 ZLIB::ZLIB fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
