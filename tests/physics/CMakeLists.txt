carom_tests(physics carom_simulation carom_io fmt::fmt)
