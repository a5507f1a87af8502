carom_tests(measure carom_measure carom_setup carom_io)
