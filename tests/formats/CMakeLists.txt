carom_tests(formats carom_formats fmt::fmt)
