#pragma once

#include <optional>

#include "carom/system.hpp"

namespace carom {

/// Random positions at which nothing overlaps and every bond is within its limits, if all radii and bonds are
/// multiplied by `scale`. It lowers `scale` if they do not fit, and gives nothing if the bonds cannot be met.
std::optional<std::vector<Vec3>> insert(const System& system, std::uint64_t seed, double& scale);

/// The system with its radii and bonds times `scale`, its cores but no steps, and no motion.
System shrunken(const System& system, std::vector<Vec3> position, double scale);

}  // namespace carom
