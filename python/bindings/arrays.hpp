#pragma once

#include "watch.hpp"

// Particles and tables as Python sees them: read-only copies, with unwrapped positions, diameters for radii,
// and two columns in two dimensions.

namespace carom::python {

/// One of the fields of carom.Frame, bar its time.
nb::object read_field(const System& system, std::string_view name);
nb::dict read_fields(const System& system);

/// Replaces the fields that are given. It checks only their types: the rest is for `Simulation`.
void write_fields(System& system, const nb::dict& fields);

/// (name, title, samples, columns), where a column is (name, series, values).
nb::tuple table_parts(const Table& table);

/// By name.
nb::dict property_arrays(const std::vector<Property>& properties);
std::vector<Property> to_properties(const nb::dict& arrays);

}  // namespace carom::python
