carom_tests(io carom_io HDF5::HDF5 nlohmann_json::nlohmann_json)
