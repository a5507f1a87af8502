carom_layer(engine)
target_link_libraries(carom_engine PRIVATE OpenMP::OpenMP_CXX fmt::fmt hwy::hwy Threads::Threads)
