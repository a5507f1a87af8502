carom_layer(measure)
target_link_libraries(carom_measure PUBLIC carom_engine PRIVATE OpenMP::OpenMP_CXX fmt::fmt)
