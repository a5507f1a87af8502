carom_tests(setup carom_setup fmt::fmt)
