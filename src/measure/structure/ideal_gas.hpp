#pragma once

#include "carom/system.hpp"

namespace carom::measure {

/// For shells of this width: the chance that two particles of these diameters are so far apart, if each is
/// anywhere in the space that is open to its centre. g(r) is relative to that.
std::vector<double> ideal_chances(const Box& box, const std::vector<Obstacle>& obstacles, double smaller,
                                  double larger, int shells, double width);

}  // namespace carom::measure
