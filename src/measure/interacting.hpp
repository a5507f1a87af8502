#pragma once

#include "carom/system.hpp"

// What schedules and defaults need to know of steps, cores and bonds.

namespace carom::measure {

bool has_steps(const std::vector<PairPotential>& pairs);

/// The furthest that any core or step reaches, over the mean of the two diameters; at least 1.
double outermost_distance(const std::vector<PairPotential>& pairs);

/// That of the outermost step with a negative energy, in the same measure; 0 if there is none.
double attractive_distance(const PairPotential& pair);

/// The packing fraction of hard spheres that have events about as often. For those it is their own.
double equivalent_fraction(const System& system);

}  // namespace carom::measure
