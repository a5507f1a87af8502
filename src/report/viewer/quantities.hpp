#pragma once

#include <span>

#include "carom/measure/table.hpp"
#include "carom/system.hpp"

namespace carom::report {

/// What particles can be coloured by.
struct Quantity {
  std::string name;
  /// NaN for a particle that has none.
  std::vector<double> values;
  /// If there are any, the values are indices into them.
  std::vector<std::string> labels{};
};

/// Of the particles `ids`: first the species, then those of speed, spin, diameter, mass and direction that
/// tell anything, and the properties.
std::vector<Quantity> quantities_of(const System& system, std::span<const Property> properties,
                                    std::span<const std::uint32_t> ids);

/// The one to show first: rattlers or clusters where they were measured, and else the species. It has labels.
const Quantity& leading_quantity(const std::vector<Quantity>& quantities);

}  // namespace carom::report
