#pragma once

#include <optional>

// Scales on which sieves are named by something other than a length.

namespace carom {

/// Krumbein's scale: 2^-phi millimetres.
double opening_of_phi(double phi);

/// In millimetres, of the sieve with this number in ASTM E11, if there is one.
std::optional<double> opening_of_us_mesh(double number);

}  // namespace carom
