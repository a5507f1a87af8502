carom_layer(formats)
target_link_libraries(carom_formats PRIVATE fmt::fmt)
