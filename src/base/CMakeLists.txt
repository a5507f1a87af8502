carom_layer(base)
