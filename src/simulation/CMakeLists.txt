carom_layer(simulation)
target_link_libraries(carom_simulation PUBLIC carom_io carom_setup carom_measure carom_engine
  PRIVATE fmt::fmt Threads::Threads)
