carom_layer(actions)
target_link_libraries(carom_actions PRIVATE carom_measure carom_setup fmt::fmt)
# The engine and set-up know actions only through action.hpp, but need their list when a program is linked.
target_link_libraries(carom_engine PUBLIC carom_actions)
