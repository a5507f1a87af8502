carom_tests(io carom_io HDF5::HDF5)
