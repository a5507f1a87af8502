#pragma once

#include "measure/profiles/profile_bins.hpp"

namespace carom::measure {

/// Why the cells have no volume that holds for the whole stage, or null.
const char* volume_caveat(const Subject& subject, const System& mobile);

/// The volume of each layer that is inside the container, and that obstacles leave open.
std::vector<double> layer_volumes(const Bins& bins, const Box& box, const std::vector<Obstacle>& obstacles);

/// The volume of each cell that is inside the region and the container, and that obstacles leave open; 0 with
/// that caveat.
std::vector<double> cell_volumes(const Layout& layout, const Subject& subject);

}  // namespace carom::measure
