carom_layer(setup)
target_link_libraries(carom_setup
  PUBLIC carom_engine carom_formats
  PRIVATE OpenMP::OpenMP_CXX fmt::fmt tomlplusplus::tomlplusplus)
